// Comparing paths, which one folder has many of.
import fs from 'node:fs';
import path from 'node:path';

/** Resolves links as far as the path exists and may be looked at. */
export function realPath(file: string): string {
  const parent = path.dirname(file);
  if (parent === file) return file;
  try {
    return fs.realpathSync.native(file);
  } catch {
    return path.join(realPath(parent), path.basename(file));
  }
}

const WINDOWS_PATH = /^(?:[a-z]:(?:[\\/]|$)|\\\\)/i;

/** Windows has many spellings of one path: any case, either separator, and with `\\?\` before it. */
const comparable = (file: string) =>
  WINDOWS_PATH.test(file)
    ? file
        .toLowerCase()
        .replaceAll('\\', '/')
        .replace(/^\/\/\?\/(unc\/)?/, (_, share) => (share ? '//' : ''))
    : file;

/** Whether `inner` is `folder` or lies in it. A recorded path may come from another system, so its own form decides. */
export function isWithin(inner: string, folder: string): boolean {
  const [file, base] = [comparable(inner), comparable(folder).replace(/[\\/]+$/, '')];
  return file.startsWith(base) && (file.length === base.length || '\\/'.includes(file.charAt(base.length)));
}

export const isSamePath = (a: string | null, b: string): boolean =>
  a !== null && isWithin(a, b) && isWithin(b, a);

/** Where `inner`, which lies in `from`, is once `from` has become `to`. `from` may be a path of another system. */
export function movedPath(inner: string, from: string, to: string): string {
  const segmentsOf = (file: string) => file.split(WINDOWS_PATH.test(file) ? /[\\/]/ : '/').filter(Boolean);
  return path.join(to, ...segmentsOf(inner).slice(segmentsOf(from).length));
}

/** A typed folder as sessions have it. One of another system stays as it is. */
export const recordedPath = (typed: string): string =>
  WINDOWS_PATH.test(typed) && !path.isAbsolute(typed) ? typed : realPath(path.resolve(typed));

/** The folder itself, then each one above it. */
export const ancestorsOf = (folder: string): string[] =>
  folder === path.dirname(folder) ? [folder] : [folder, ...ancestorsOf(path.dirname(folder))];

/** A relative path that leads out of its folder on no system. */
export const PORTABLE_PATH = /^(?![A-Za-z]:)(?!(?:[\s\S]*\/)?\.{0,2}(?:\/|$))[^\\\x00]{1,4096}$/;
