import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../base/errors.ts';
import { type JsonObject, object, parseJson, string } from '../base/json.ts';
import { tryLock } from '../base/lock.ts';
import { realPath } from '../base/paths.ts';
import type { Places } from '../base/places.ts';
import { createPrivateFile } from '../base/private-files.ts';
import { writePrivateFile } from '../base/replace-file.ts';
import { sha256 } from '../base/sha256.ts';

/** One user on one machine. */
export interface Device {
  readonly id: string;
  readonly name: string;
}

const textOf = (file: string) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');

/** What the file system knows of a file that no copy takes along. Empty if there is no file. */
function identityOf(file: string): { inode?: string; changedAt?: number } {
  const stats = fs.statSync(file, { throwIfNoEntry: false });
  return stats ? { inode: `${stats.ino} ${stats.birthtimeMs}`, changedAt: stats.ctimeMs } : {};
}

/** Either will do, since `chmod` changes the time, and some file systems number their files anew at each mount. */
function isSameFile(file: string, recorded: JsonObject): boolean {
  const { inode, changedAt } = identityOf(file);
  return inode !== undefined && (inode === recorded.inode || changedAt === recorded.changedAt);
}

/** Made on first use. It is kept outside the library, so that a copied library does not clone it. */
export function thisDevice({ state, data }: Places): Device {
  try {
    return deviceIn(state);
  } catch (error) {
    // A container may give Rethread its data folder and nothing else to write in.
    if (!['EACCES', 'EROFS', 'ENOTDIR'].includes(String(codeOf(error)))) throw error;
    return deviceIn(data);
  }
}

function deviceIn(state: string): Device {
  const file = path.join(state, 'device.json');
  // The lock keeps two first commands from making one each.
  const release = tryLock(path.join(state, 'device.lock'), 10_000);
  try {
    // With RETHREAD_HOME, or with a whole home folder, the file is copied too. It holds only where it was made.
    const madeIn = sha256(`${realPath(state)}\n${textOf('/etc/machine-id')}`);
    const stored = object(parseJson(textOf(file)));
    const [id, name] = [string(stored.id), string(stored.name)];
    // A backup or a cloned Mac has the same path. With the old id, it would write over what sync has sent since.
    const seal = path.join(state, 'device.seal');
    if (id && name && stored.madeIn === madeIn && isSameFile(seal, object(stored.seal))) return { id, name };
    const [host] = process.getBuiltinModule('node:os').hostname().split('.');
    const device = { id: crypto.randomUUID(), name: host || 'unnamed' };
    createPrivateFile(seal);
    writePrivateFile(file, JSON.stringify({ ...device, madeIn, seal: identityOf(seal) }));
    return device;
  } finally {
    release?.();
  }
}
