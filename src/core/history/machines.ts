// Sessions that sync has brought from other machines.
import path from 'node:path';
import { findAgent } from '../agents/agents.ts';
import type { Profile } from '../agents/profiles.ts';
import { expectedStores, type Store } from '../agents/stores.ts';
import { RethreadError } from '../base/errors.ts';
import { realPath } from '../base/paths.ts';
import type { Env } from '../base/places.ts';
import type { SessionRow } from '../index/session-rows.ts';
import type { Storage } from '../ingest/storage.ts';
import { deviceOfMirror } from '../library/mirrors.ts';

/** Where this machine's agent would keep a mirrored session: in the profile of the same name, or else its usual one. */
export function storeForMirror(
  { profiles, env }: { readonly profiles: readonly Profile[]; readonly env: Env },
  mirrored: Store,
): Store {
  const { agent, format } = mirrored;
  const stores = expectedStores(profiles, env).filter((store) => store.agent === agent);
  const profile = stores.some((store) => store.profile === mirrored.profile) ? mirrored.profile : agent;
  const own = stores.filter((store) => store.profile === profile);
  const same = own.find((store) => store.format === format);
  const root = same ? realPath(path.resolve(same.root)) : mirrored.root;
  return {
    ...mirrored,
    root,
    env: own[0]?.env ?? {},
    profile: findAgent(agent) ? profile : mirrored.profile,
  };
}

/** For the `machine:` filter. It takes names with commas between, and `this`. */
export function machineTest({ index, library }: Storage, value: string): (row: SessionRow) => boolean {
  const comparable = (name: string) => name.normalize().toLowerCase();
  const own = library.device.id;
  const devices = [...new Set([own, ...library.journal.keys('device')])];
  const names = devices.map((id) => library.nameOfDevice(id));
  const wanted = value
    .split(',')
    .filter(Boolean)
    .flatMap((name) => {
      const ids =
        comparable(name) === 'this'
          ? [own]
          : devices.filter((_, at) => comparable(names[at] ?? '') === comparable(name));
      if (ids.length === 0)
        throw new RethreadError('usage', `machine:${name} is not known. Use this, ${names.join(', ')}.`);
      return ids;
    });
  const mirrors = index.sources.mirrors();
  return ({ source }) => wanted.includes(deviceOfMirror(mirrors.get(source) ?? '') ?? own);
}
