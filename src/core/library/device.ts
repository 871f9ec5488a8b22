import fs from 'node:fs';
import path from 'node:path';
import { codeOf } from '../base/errors.ts';
import { object, parseJson, string } from '../base/json.ts';
import { tryLock } from '../base/lock.ts';
import { realPath } from '../base/paths.ts';
import type { Places } from '../base/places.ts';
import { writePrivateFile } from '../base/replace-file.ts';
import { sha256 } from '../base/sha256.ts';

/** One user on one machine. */
export interface Device {
  readonly id: string;
  readonly name: string;
}

const textOf = (file: string) => (fs.existsSync(file) ? fs.readFileSync(file, 'utf8') : '');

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
    if (id && name && stored.madeIn === madeIn) return { id, name };
    const [host] = process.getBuiltinModule('node:os').hostname().split('.');
    const device = { id: crypto.randomUUID(), name: host || 'unnamed' };
    writePrivateFile(file, JSON.stringify({ ...device, madeIn }));
    return device;
  } finally {
    release?.();
  }
}
