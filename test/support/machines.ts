// Devices that sync in this process, each with a home of its own.
import fs from 'node:fs';
import path from 'node:path';
import { deleteSessions } from '../../src/core/history/organise/delete.ts';
import { planDeletion } from '../../src/core/history/organise/deletion-plan.ts';
import { readConfig } from '../../src/core/transfer/sync/config.ts';
import { setUpSync } from '../../src/core/transfer/sync/manage.ts';
import { sync } from '../../src/core/transfer/sync/sync.ts';
import { openHistory, saidIn } from './history.ts';
import { scratchFolder, scratchHome, writeFiles } from './scratch.ts';

export const filesIn = (folder) =>
  fs.existsSync(folder)
    ? fs
        .readdirSync(folder, { recursive: true, withFileTypes: true })
        .filter((entry) => entry.isFile())
        .map((entry) => path.relative(folder, path.join(entry.parentPath, entry.name)))
        .sort()
    : [];

export async function machine(name, place, key?, files = {}, home = scratchHome(files)) {
  const history = openHistory(home, { PATH: process.env.PATH });
  await setUpSync(history, { place, key, name });
  const requests = [];
  const counted = (transport) => ({
    ...transport,
    ...Object.fromEntries(
      ['list', 'get', 'put', 'delete'].map((verb) => [
        verb,
        (...args) => (
          requests.push({ verb, key: args[0], bytes: args[1]?.length }),
          transport[verb](...args)
        ),
      ]),
    ),
  });
  return {
    home,
    history,
    place,
    key: readConfig(history.places).key,
    /** Of the last sync. */
    requests,
    write: (...stores) => stores.forEach((store) => writeFiles(home, store.files)),
    sync: () => ((requests.length = 0), sync(history, { through: counted })),
    refs: () =>
      history
        .list({ all: true })
        .map(({ ref }) => ref)
        .sort(),
    said: (ref) => saidIn(history, ref),
    remove: (ref) => deleteSessions(history, planDeletion(history, [ref])),
  };
}

/** Machines with these names on one new store. */
export async function machines(...names) {
  const store = path.join(scratchFolder(), 'store');
  const all = [];
  for (const name of names) all.push(await machine(name, store, all[0]?.key));
  return Object.assign(all, { store });
}

export async function syncAll(...all) {
  for (const one of all) await one.sync();
}
