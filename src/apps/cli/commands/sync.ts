import fs from 'node:fs';
import { isMissing, RethreadError } from '../../../core/base/errors.ts';
import { findPlaces, homeOf, withHome } from '../../../core/base/places.ts';
import { plain } from '../../../core/base/plain-text.ts';
import { isSyncOn, syncFile } from '../../../core/base/sync-file.ts';
import { counted } from '../../../core/session/labels.ts';
import { readConfig } from '../../../core/transfer/sync/config.ts';
import { holdsKey } from '../../../core/transfer/sync/key.ts';
import {
  renameMachine,
  retireMachine,
  setUpSync,
  syncStatus,
  turnSyncOff,
} from '../../../core/transfer/sync/manage.ts';
import { isSyncing, sync } from '../../../core/transfer/sync/sync.ts';
import { deviceState, KEY_WARNING, RETIRING, WHAT_LEAVES } from '../../../core/transfer/sync/wording.ts';
import { askSecret } from '../asking.ts';
import { withHistory } from '../open-history.ts';
import { print, printJson, tell, withStatusLine } from '../output.ts';

interface Options {
  readonly json?: boolean;
}

const SHOWN_PROBLEMS = 10;
const AS_IT_IS = { refresh: false };

const isOnTerminal = () => process.stdin.isTTY && process.stderr.isTTY;

/** `background`: for the server and the hourly service. It does nothing if sync is off or under way, and fails only if the store cannot be used. */
export async function syncNow({ json, background }: Options & { background?: boolean }): Promise<void> {
  const places = findPlaces(process.env);
  if (background && !isSyncOn(places)) return;
  readConfig(places);
  await withHistory(AS_IT_IS, async (history) => {
    if (background && isSyncing(history)) return;
    const result = await withStatusLine((show) => {
      if (process.stderr.isTTY && isSyncing(history)) show('Waiting for a sync that is under way');
      return sync(history, { onProgress: show, mayAsk: isOnTerminal(), mayBlock: true });
    });
    const { sent, received, deleted, notices, problems } = result;
    for (const line of [...notices, ...problems.slice(0, SHOWN_PROBLEMS)]) tell(`rethread: ${line}`);
    if (problems.length > SHOWN_PROBLEMS)
      tell(`rethread: and ${problems.length - SHOWN_PROBLEMS} more; "rethread sync status" lists them.`);
    if (problems.length > 0 && !background) process.exitCode = 1;
    if (json) printJson(result);
    else
      tell(
        `Sent ${counted(sent, 'session')}, received ${received}${deleted > 0 ? `, deleted ${deleted}` : ''}.`,
      );
  });
}

function readKeyFile(file: string): string {
  try {
    return fs.readFileSync(file === '-' ? process.stdin.fd : withHome(file, homeOf(process.env)), 'utf8');
  } catch (error) {
    throw isMissing(error) ? new RethreadError('not-found', `There is no file ${file}.`) : error;
  }
}

export async function setUp(
  place: string,
  { keyFile, name, json }: Options & { keyFile?: string; name?: string },
): Promise<void> {
  if ([place, keyFile, name].some(holdsKey))
    throw new RethreadError(
      'usage',
      'The key is never an argument, which other users could see. Put it in a file, and give that with --key-file.',
    );
  const request = {
    place,
    name,
    key: keyFile === undefined ? undefined : readKeyFile(keyFile),
    mayAsk: isOnTerminal(),
  };
  await withHistory(AS_IT_IS, async (history) => {
    let outcome = await setUpSync(history, request);
    if (outcome.needsKey && isOnTerminal()) {
      tell(`${outcome.place} is in use. "rethread sync key" on one of its machines prints the key.`);
      outcome = await setUpSync(history, { ...request, key: await askSecret('Key') });
    }
    if (outcome.needsKey)
      throw new RethreadError(
        'usage',
        `${outcome.place} is in use. Give its key with --key-file: "rethread sync key" on one of its machines prints it.`,
      );
    (await import('../../../core/service/service.ts')).renewServiceScript(history.env);
    const keyPlace = syncFile(history.places);
    const lines = [
      `Sync is set up with ${outcome.place}.`,
      WHAT_LEAVES,
      `${outcome.isNewKey ? 'A new key is' : 'The key is'} in ${keyPlace}${outcome.savesCredentials ? ', with your AWS keys' : ''}. "rethread sync key" prints it: keep a copy, as in a password manager. ${KEY_WARNING}`,
      'Run "rethread sync" now. From then on the background server and the hourly service sync too.',
    ];
    tell(lines.join('\n\n'));
    if (json) printJson({ place: outcome.place, isNewKey: outcome.isNewKey, keyFile: keyPlace });
  });
}

export function printKey({ json }: Options): void {
  const { key } = readConfig(findPlaces(process.env));
  if (json) printJson({ key });
  else print(key);
}

export function status({ json }: Options): Promise<void> {
  return withHistory({}, (history) => {
    const state = syncStatus(history);
    if (json) return printJson(state);
    if (!state.isOn) return print('Sync is off. "rethread sync setup PLACE" turns it on.');
    const rows = state.devices.map((device) => ({
      name: device.isThis ? `${device.name} (this machine)` : device.name,
      ...deviceState(device, state),
    }));
    const widthOf = (column: 'name' | 'seen') => Math.max(...rows.map((row) => row[column].length));
    const lines = [
      `Syncing with ${state.place}`,
      ...rows.map(
        ({ name, seen, waiting }) =>
          `  ${name.padEnd(widthOf('name'))}  ${seen.padEnd(widthOf('seen'))}  ${waiting}`,
      ),
      ...(state.progress ? [`Under way: ${state.progress}`] : []),
      ...state.problems.map((problem) => `At the last sync: ${problem}`),
    ];
    print(plain(lines.join('\n')));
  });
}

export const rename = (machine: string, name: string, { json }: Options): Promise<void> =>
  withHistory(AS_IT_IS, (history) => {
    readConfig(history.places);
    renameMachine(history, machine, name);
    if (json) printJson({ name });
    else tell(`It is now called ${name}. The others learn that at the next sync.`);
  });

export const retire = (machine: string, { json }: Options): Promise<void> =>
  withHistory(AS_IT_IS, (history) => {
    readConfig(history.places);
    const name = retireMachine(history, machine);
    if (json) printJson({ retired: name });
    else tell(`${name} is retired. ${RETIRING}`);
  });

export const turnOff = ({ json }: Options): Promise<void> =>
  withHistory(AS_IT_IS, async (history) => {
    const wasOn = isSyncOn(history.places);
    await turnSyncOff(history);
    if (json) printJson({ isOn: false });
    else
      tell(
        wasOn
          ? 'Sync is off, and this machine no longer has the key. Every session stays, here and in the store.'
          : 'Sync is off.',
      );
  });
