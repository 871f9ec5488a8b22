import fs from 'node:fs';
import path from 'node:path';
import { isMissing } from '../../core/base/errors.ts';
import { number, object, parseJson, string } from '../../core/base/json.ts';
import { writePrivateFile } from '../../core/base/replace-file.ts';
import type { Credentials } from './protocol.ts';

/** How to reach a library's server. After a crash it is stale. */
export interface Address extends Credentials {
  readonly pid: number;
  readonly port: number;
}

export const serverFiles = (library: string) => ({
  address: path.join(library, 'server.json'),
  lock: path.join(library, 'server.lock'),
  log: path.join(library, 'server.log'),
  opener: path.join(library, 'open.html'),
});

export function writeAddress(file: string, address: Address): void {
  writePrivateFile(file, JSON.stringify(address));
}

export function readAddress(file: string): Address | undefined {
  try {
    const fields = object(parseJson(fs.readFileSync(file, 'utf8')));
    const [pid, port, secret, proof] = [
      number(fields.pid),
      number(fields.port),
      string(fields.secret),
      string(fields.proof),
    ];
    return pid && port && secret && proof ? { pid, port, secret, proof } : undefined;
  } catch (error) {
    if (isMissing(error)) return undefined;
    throw error;
  }
}
