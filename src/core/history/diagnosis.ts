import fs from 'node:fs';
import { findProfile, programOf } from '../agents/profiles.ts';
import { expectedStores, storeKey } from '../agents/stores.ts';
import { isWithin } from '../base/paths.ts';
import { loadSettings, settingsFile } from '../base/settings.ts';
import { librariesLeftBehind, storePathProblem } from '../library/location.ts';
import { type History, storageOf } from './history.ts';
import { doubtfulRules } from './organise/exclude-rules.ts';

export interface StoreReport {
  readonly root: string;
  readonly exists: boolean;
  readonly sessions: number;
  /** Of those, how many the agent no longer has. */
  readonly gone: number;
}

export interface ProfileReport {
  readonly name: string;
  readonly label: string;
  /** The path of its program, if that is installed. */
  readonly program: string | null;
  readonly install: string | null;
  readonly deletesAfterDays: number | null;
  readonly stores: readonly StoreReport[];
  /** Nothing of it is here: no program, no store, no session and no settings. */
  readonly isAbsent: boolean;
}

export interface Diagnosis {
  readonly settingsFile: string;
  readonly library: string;
  /** Why `session.storePath` is not in use, if it cannot be. */
  readonly storePathProblem?: string;
  /** Libraries that a change of `session.storePath` did not move. */
  readonly leftBehind: readonly string[];
  /** Library databases that were damaged. A repair in the background has nobody to tell. */
  readonly setAside: readonly string[];
  readonly profiles: readonly ProfileReport[];
  /** Sources with records that could not be read. The rest of each is there. */
  readonly damaged: readonly {
    readonly ref: string | null;
    readonly file: string;
    readonly records: number;
  }[];
  /** Kinds of record that a reader does not know, which suggest that the agent's format has changed. */
  readonly unknownKinds: readonly {
    readonly agent: string;
    readonly kind: string;
    readonly records: number;
    readonly sessions: number;
  }[];
  /** Sessions of excluded folders that were kept before. */
  readonly hidden: readonly string[];
  /** Sentences on rules of `exclude` that protect nothing. */
  readonly doubtfulRules: readonly string[];
}

/** Where each agent's sessions are looked for, and what was found there. */
export function describeStores(history: History): ProfileReport[] {
  const { sources } = storageOf(history).index;
  const listed = new Set(history.catalog.rows.map((row) => row.source));
  const absent = expectedStores(history.profiles, history.env).filter(({ root }) => !fs.existsSync(root));
  const stores = [
    ...new Map([...absent, ...history.refresher.stores()].map((store) => [storeKey(store), store])).values(),
  ];
  const names = new Set([
    ...history.profiles.map(({ name }) => name),
    ...stores.map((store) => store.profile),
  ]);
  return [...names].map((name) => {
    const profile = findProfile(history, name);
    const own = stores.filter((store) => store.profile === name);
    const reports = [...new Set(own.map(({ root }) => root))].map((root) => {
      const found = own
        .flatMap((store) => (store.root === root ? sources.stamps(store) : []))
        .filter(([, , , id]) => listed.has(id));
      return {
        root,
        exists: fs.existsSync(root),
        sessions: found.length,
        gone: found.filter(([, , gone]) => gone).length,
      };
    });
    const program = (profile && programOf(profile, history.env).file) ?? null;
    // The library's own chat logs are worth a line only where a session has nothing else.
    const shown = reports.filter(({ root, sessions }) => sessions > 0 || !isWithin(root, history.folder));
    const present = shown.filter(({ exists, sessions }) => exists || sessions > 0);
    return {
      name,
      label: profile?.agent?.label ?? name,
      program,
      install: profile?.agent?.install ?? null,
      deletesAfterDays: profile?.agent?.deletesAfterDays ?? null,
      // Of the many places that are not there, only the usual one is worth naming.
      stores: present.length > 0 ? present : shown.slice(0, 1),
      isAbsent: !program && present.length === 0 && !Object.hasOwn(history.settings.agents, name),
    };
  });
}

export function diagnose(history: History): Diagnosis {
  const { sources } = storageOf(history).index;
  const damaged = sources.damaged().flatMap(({ id, ref, records }) => {
    const origin = sources.origin(id);
    return origin ? [{ ref, file: `${origin.store.root}/${origin.logs.at(-1)?.path}`, records }] : [];
  });
  return {
    settingsFile: settingsFile(history.places),
    library: history.folder,
    storePathProblem: storePathProblem(history.places, loadSettings(history.places).session.storePath),
    leftBehind: librariesLeftBehind(history.places),
    setAside: storageOf(history).library.setAside(),
    profiles: describeStores(history),
    damaged,
    unknownKinds: sources.unknownKinds(),
    hidden: history.catalog.hidden.map(({ ref }) => ref),
    doubtfulRules: doubtfulRules(history),
  };
}
