// Remembers where the library is, so that a change of `session.storePath` does not strand it.
import fs from 'node:fs';
import path from 'node:path';
import { codeOf, messageOf, RethreadError } from '../base/errors.ts';
import { list, object, parseJson, string } from '../base/json.ts';
import { tryLock } from '../base/lock.ts';
import type { Places } from '../base/places.ts';
import { createPrivateFolder, PRIVATE_FILE } from '../base/private-files.ts';
import { replaceFile } from '../base/replace-file.ts';
import { Database, isBusy } from '../base/sqlite.ts';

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
const LIBRARY_ENTRY =
  /^(?:(?:library|index-\d+)\.db(?:-wal|-shm)?|originals|sessions|chats|agent-lists|drafts|terminals|backups|damaged|incoming|server\.(?:json|log)|open\.html)$/;

const recordFile = (places: Places) => path.join(places.data, 'location.json');
const hasLibrary = (folder: string) => fs.existsSync(path.join(folder, 'library.db'));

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

function isInUse(folder: string): boolean {
  const db = new Database(path.join(folder, 'library.db'), { timeout: 0 });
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

/** Chat logs are read as stores, which are known by their folders. A prepared statement would keep the library in use. */
function rememberChatStores(from: string, to: string): void {
  const [old, moved] = [from, to].map(
    (folder) => `'${path.join(folder, 'chats', path.sep).replaceAll("'", "''")}'`,
  );
  const db = new Database(path.join(to, 'library.db'));
  try {
    db.exec(`INSERT OR REPLACE INTO stores
      SELECT replace(key, ${old}, ${moved}), json_set(store, '$.root', replace(store ->> 'root', ${old}, ${moved}))
      FROM stores WHERE instr(store ->> 'root', ${old}) = 1`);
  } finally {
    db.close();
  }
}

function finishMove(places: Places, { from, ...location }: Location): void {
  if (!from) return;
  for (const name of fs.readdirSync(from).filter((entry) => LIBRARY_ENTRY.test(entry)))
    moveEntry(path.join(from, name), path.join(location.folder, name));
  rememberChatStores(from, location.folder);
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
    fs.accessSync(storePath, fs.constants.W_OK);
    writeLocation(places, { folder: storePath, from: folder, left });
    finishMove(places, readLocation(places));
    return { folder: storePath, notice: `Moved the library from ${folder} to ${storePath}.` };
  }
  const isAnother = hasLibrary(folder) && fs.realpathSync(folder) !== fs.realpathSync(storePath);
  const isMissing = !hasLibrary(folder) && !hasLibrary(storePath) && folder !== places.data;
  const others = [...left, ...(isAnother || isMissing ? [folder] : [])].filter((one) => one !== storePath);
  createPrivateFolder(storePath);
  writeLocation(places, { folder: storePath, left: [...new Set(others)] });
  const notice = isAnother
    ? `${storePath} has a library of its own, so the one in ${folder} was left there. "rethread doctor" says how to merge them.`
    : `The library that was in ${folder} is not there now. A new one starts in ${storePath}.`;
  return { folder: storePath, notice: isAnother || isMissing ? notice : undefined };
}

/** A chosen folder that has gone is most likely on a disk that is not plugged in. A new library there would hide that. */
export function requireInReach(places: Places, folder: string): void {
  if (folder === places.data || fs.existsSync(folder) || readLocation(places).folder !== folder) return;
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
    return { folder };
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
  return hasLibrary(folder) && !hasLibrary(storePath) ? folder : storePath;
}

/** Libraries of earlier values of `storePath` that are still there. */
export const librariesLeftBehind = (places: Places): string[] => readLocation(places).left.filter(hasLibrary);
