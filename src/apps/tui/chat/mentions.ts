// `@path` in a message attaches that file of the folder. A path with spaces is written `@"my notes.md"`.
import fs from 'node:fs';
import path from 'node:path';
import { isWithin } from '../../../core/base/paths.ts';

const OFFERED = 50;

/** The mention that is being typed at the end of this text, with its `@`. */
export const mentionAtEnd = (text: string): string | undefined => /(?<=^|\s)@[^\s"]*$/.exec(text)?.[0];

/** The mentions that complete this one. A whole path comes first, then files whose name starts so, then shorter paths. */
export function mentionsFor(mention: string, files: readonly string[]): string[] {
  const typed = mention.slice(1).toLowerCase();
  const rank = (file: string) =>
    file.toLowerCase() === typed ? 0 : path.posix.basename(file).toLowerCase().startsWith(typed) ? 1 : 2;
  return files
    .filter((file) => file.toLowerCase().includes(typed))
    .map((file) => ({ file, rank: rank(file) }))
    .sort((a, b) => a.rank - b.rank || a.file.length - b.file.length)
    .slice(0, OFFERED)
    .map(({ file }) => (/\s/.test(file) ? `@"${file}"` : `@${file}`));
}

/** The files that a message mentions. Only those inside the folder count, since pasted text may name any path. */
export function mentionedFiles(text: string, folder: string): string[] {
  const isFile = (name: string) => {
    const file = path.resolve(folder, name);
    return (
      fs.existsSync(file) &&
      isWithin(fs.realpathSync(file), fs.realpathSync(folder)) &&
      fs.statSync(file).isFile()
    );
  };
  return Array.from(text.matchAll(/(?<=^|[\s(])@(?:"([^"\n]+)"|(\S+))/g), ([, quoted, bare = '']) =>
    [quoted ?? bare, bare.replace(/[.,;:!?)]+$/, '')].find(isFile),
  ).filter((name) => name !== undefined);
}
