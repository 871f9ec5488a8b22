// Remembers where the library is, so that a change of `session.storePath` does not strand it.
import fs from 'node:fs';
import path from 'node:path';
import { codeOf, isMissing, messageOf, RethreadError } from '../base/errors.ts';
import { list, object, parseJson, string } from '../base/json.ts';
import { tryLock } from '../base/lock.ts';
import { isWithin, realPath } from '../base/paths.ts';
import type { Places } from '../base/places.ts';
import { createPrivateFolder, PRIVATE_FILE } from '../base/private-files.ts';
import { replaceFile } from '../base/replace-file.ts';
import { Database, isBusy } from '../base/sqlite.ts';
import { ENTRIES, layoutOf } from './layout.ts';

interface Location {
  readonly folder: string;
  /** Set while it is being moved. */
  readonly from?: string;
  /** Folders that have held a library which was not moved. */
  readonly left: readonly string[];
}

export interface Followed {
  readonly folder: string;
  /** A sentence for the user, if anything happened or is still to. */
  readonly notice?: string;
}

/** Only these move, since the folder may hold the settings or the user's own files too. */
const isLibraryEntry = (name: string) =>
  Object.values<string>(ENTRIES).includes(name) ||
  /^(?:(?:library|index-\d+)\.db(?:-wal|-shm)?|server\.(?:json|log)|open\.html)$/.test(name);

const recordFile = (places: Places) => path.join(places.data, 'location.json');
const hasLibrary = (folder: string) => fs.existsSync(layoutOf(folder).database);

function readLocation(places: Places): Location {
  const file = recordFile(places);
  const { folder, from, left } = object(fs.existsSync(file) && parseJson(fs.readFileSync(file, 'utf8')));
  return { folder: string(folder) ?? places.data, from: string(from), left: list(left).map(String) };
}

function writeLocation(places: Places, { folder, ...rest }: Location): void {
  const partial = `${recordFile(places)}.${process.pid}`;
  // The usual folder goes unnamed, so that a copy of it never claims the original.
  const record = { folder: folder === places.data ? undefined : folder, ...rest };
  createPrivateFolder(places.data);
  fs.writeFileSync(partial, JSON.stringify(record), { mode: PRIVATE_FILE, flush: true });
  replaceFile(partial, recordFile(places));
}

/** A library is read-only if its folder or its database is. */
export function isReadOnlyLibrary(folder: string): boolean {
  try {
    for (const place of [folder, layoutOf(folder).database]) fs.accessSync(place, fs.constants.W_OK);
    return false;
  } catch (error) {
    return !isMissing(error) && hasLibrary(folder);
  }
}

/** Why no folder can be made or written at this path, if so. */
function unwritableReason(folder: string): string | undefined {
  try {
    if (!fs.statSync(folder).isDirectory()) return `${folder} is a file, not a folder`;
    fs.accessSync(folder, fs.constants.R_OK | fs.constants.W_OK | fs.constants.X_OK);
    return undefined;
  } catch (error) {
    const code = String(codeOf(error));
    if (['EACCES', 'EPERM', 'EROFS'].includes(code)) return `Rethread may not write in ${folder}`;
    const parent = path.dirname(folder);
    if (!isMissing(error) || parent === folder) return messageOf(error);
    const isLink = code === 'ENOENT' && fs.lstatSync(folder, { throwIfNoEntry: false });
    return isLink ? `${folder} is a link that leads nowhere` : unwritableReason(parent);
  }
}

function unusableReason(places: Places, storePath: string): string | undefined {
  const { folder, from } = readLocation(places);
  if (storePath === folder || from || hasLibrary(storePath)) return undefined;
  const unwritable = unwritableReason(storePath);
  if (unwritable) return unwritable;
  if (isReadOnlyLibrary(folder)) return `the library in ${folder} is read-only, so it cannot be moved`;
  const [here, there] = [realPath(folder), realPath(storePath)];
  const [inner = ''] = path.relative(here, there).split(path.sep);
  if (isWithin(there, here) && isLibraryEntry(inner)) return `${storePath} is part of the library itself`;
  const names = fs.existsSync(storePath) && storePath !== places.data ? fs.readdirSync(storePath) : [];
  // The library would take such a folder for its own, and move or empty it. With originals, it is a library's.
  const taken = names.includes('originals')
    ? undefined
    : names.find((name) => isLibraryEntry(name) && !name.includes('.'));
  return taken && `${storePath} has "${taken}" in it, a name that the library needs`;
}

/** A sentence on why the library cannot go to this folder, if it cannot. */
export function storePathProblem(places: Places, storePath: string): string | undefined {
  const reason = unusableReason(places, storePath);
  return reason && `session.storePath cannot be used: ${reason}.`;
}

/** What setting `session.storePath` would do. With `hasOwnLibrary`, nothing moves and that one is opened. */
export function planLibraryMove(
  places: Places,
  storePath: string,
): { from: string; to: string; hasOwnLibrary: boolean } {
  const reason = unusableReason(places, storePath);
  if (reason) throw new RethreadError('settings', `The library cannot go there: ${reason}.`);
  return { from: readLocation(places).folder, to: storePath, hasOwnLibrary: hasLibrary(storePath) };
}

function isInUse(folder: string): boolean {
  const db = new Database(layoutOf(folder).database, { timeout: 0 });
  try {
    db.exec('PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT');
    return false;
  } catch (error) {
    if (isBusy(error)) return true;
    throw error;
  } finally {
    db.close();
  }
}

/** Safe to do again. Across disks, a file goes only once its copy is flushed. */
function moveEntry(source: string, target: string): void {
  try {
    return fs.renameSync(source, target);
  } catch (error) {
    if (!['EXDEV', 'ENOTEMPTY', 'EEXIST'].includes(String(codeOf(error)))) throw error;
  }
  if (fs.statSync(source).isDirectory()) {
    createPrivateFolder(target);
    for (const name of fs.readdirSync(source)) moveEntry(path.join(source, name), path.join(target, name));
  } else {
    fs.copyFileSync(source, target);
    fs.appendFileSync(target, '', { flush: true });
  }
  fs.rmSync(source, { recursive: true });
}

function finishMove(places: Places, { from, ...location }: Location): void {
  if (!from) return;
  for (const name of fs.readdirSync(from).filter((entry) => isLibraryEntry(entry)))
    moveEntry(path.join(from, name), path.join(location.folder, name));
  writeLocation(places, location);
}

function relocate(places: Places, storePath: string): Followed {
  finishMove(places, readLocation(places));
  const { folder, left } = readLocation(places);
  if (folder === storePath) return { folder };
  if (hasLibrary(folder) && !hasLibrary(storePath)) {
    if (isInUse(folder))
      return {
        folder,
        notice: `The library stays in ${folder} while another Rethread uses it. It moves to ${storePath} after "rethread stop", or when that one ends.`,
      };
    createPrivateFolder(storePath);
    writeLocation(places, { folder: storePath, from: folder, left });
    finishMove(places, readLocation(places));
    return { folder: storePath, notice: `Moved the library from ${folder} to ${storePath}.` };
  }
  const isAnother = hasLibrary(folder) && fs.realpathSync(folder) !== fs.realpathSync(storePath);
  const isLost = !hasLibrary(folder) && !hasLibrary(storePath) && folder !== places.data;
  const others = [...left, ...(isAnother || isLost ? [folder] : [])].filter((one) => one !== storePath);
  createPrivateFolder(storePath);
  writeLocation(places, { folder: storePath, left: [...new Set(others)] });
  const notice = isAnother
    ? `${storePath} has a library of its own, so the one in ${folder} was left there. "rethread doctor" says how to merge them.`
    : `The library that was in ${folder} is not there now. A new one starts in ${storePath}.`;
  return { folder: storePath, notice: isAnother || isLost ? notice : undefined };
}

/** A chosen folder that has gone is most likely on a disk that is not plugged in. A new library there would hide that. */
export function requireInReach(places: Places, folder: string): void {
  if (folder === places.data || fs.existsSync(folder + path.sep) || readLocation(places).folder !== folder)
    return;
  throw new RethreadError(
    'unavailable',
    `The library's folder, ${folder}, is not there. Plug its disk in, or make the folder to start an empty library.`,
  );
}

/** The folder to open the library in, after moving it to `storePath` if that has changed and nothing has it open. */
export function followStorePath(places: Places, storePath: string): Followed {
  const { folder, from } = readLocation(places);
  if (folder === storePath && !from) {
    requireInReach(places, folder);
    const unwritable = !hasLibrary(folder) && unwritableReason(folder);
    if (unwritable)
      throw new RethreadError(
        'unavailable',
        `There is no place for the library: ${unwritable}. Set RETHREAD_HOME to a folder that can be written.`,
      );
    return { folder };
  }
  const unusable = storePathProblem(places, storePath);
  if (unusable) {
    requireInReach(places, folder);
    return { folder, notice: `${unusable} The library stays in ${folder}.` };
  }
  // Most changes take no time, and are waited for.
  const release = tryLock(path.join(places.data, 'location.lock'), 10_000);
  if (!release)
    throw new RethreadError(
      'unavailable',
      `The library is being moved to ${storePath}. Try again when that is done.`,
    );
  try {
    return relocate(places, storePath);
  } catch (cause) {
    // Nothing has moved, as when the folder could not be made.
    const now = readLocation(places);
    if (!now.from && now.folder !== storePath && hasLibrary(now.folder))
      return {
        folder: now.folder,
        notice: `session.storePath cannot be used: ${messageOf(cause)}. The library stays in ${now.folder}.`,
      };
    const problem = `The library could not be moved to ${storePath} (session.storePath): ${messageOf(cause)}`;
    throw new RethreadError('unavailable', `${problem}. Nothing is lost: the next command tries again.`, {
      cause,
    });
  } finally {
    release();
  }
}

/** Where the library is at this moment, without moving it. */
export function libraryFolder(places: Places, storePath: string): string {
  const { folder } = readLocation(places);
  const stays = (hasLibrary(folder) && !hasLibrary(storePath)) || unusableReason(places, storePath);
  return stays ? folder : storePath;
}

/** Libraries of earlier values of `storePath` that are still there. */
export const librariesLeftBehind = (places: Places): string[] => readLocation(places).left.filter(hasLibrary);
