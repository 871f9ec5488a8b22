// Whether and where this device syncs. It is kept with the device's id, so that a copied library does not bring the key along.
import fs from 'node:fs';
import path from 'node:path';
import { RethreadError } from '../../base/errors.ts';
import { isObject, parseJson } from '../../base/json.ts';
import type { Places } from '../../base/places.ts';
import { writePrivateFile } from '../../base/replace-file.ts';
import { isSyncOn, syncFile } from '../../base/sync-file.ts';
import type { Place } from './transports/places.ts';

export interface SyncConfig {
  readonly place: Place;
  /** An age identity. */
  readonly key: string;
  /** The ssh agent at set-up, for the hourly service, whose environment names none. */
  readonly sshAgent?: string;
}

export function readConfig(places: Places): SyncConfig {
  const file = syncFile(places);
  if (!isSyncOn(places))
    throw new RethreadError('settings', 'Sync is not set up. Start with "rethread sync setup PLACE".');
  const config = parseJson(fs.readFileSync(file, 'utf8'));
  if (!isObject(config) || typeof config.key !== 'string' || !isObject(config.place))
    throw new RethreadError(
      'settings',
      `${file} is damaged. Move it away, and set sync up again with your key.`,
    );
  return config as unknown as SyncConfig;
}

export const writeConfig = (places: Places, config: SyncConfig): void =>
  writePrivateFile(syncFile(places), `${JSON.stringify(config, null, 2)}\n`);

export interface LastRun {
  /** When it ended, in ISO 8601. */
  readonly at?: string;
  readonly problems?: readonly string[];
  /** Of a later run that has not ended. */
  readonly progress?: string;
}

export const lastRunFile = ({ state }: Places): string => path.join(state, 'sync-run.json');

export function readLastRun(places: Places): LastRun | undefined {
  const file = lastRunFile(places);
  const run = fs.existsSync(file) && parseJson(fs.readFileSync(file, 'utf8'));
  return isObject(run) ? (run as LastRun) : undefined;
}

export const writeLastRun = (places: Places, run: LastRun): void =>
  writePrivateFile(lastRunFile(places), JSON.stringify(run));
