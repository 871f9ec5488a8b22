import fs from 'node:fs';
import path from 'node:path';
import { agentHomeOf, currentFolder, type Env } from '../base/places.ts';
import type { Agent, StoreFormat } from './agent.ts';
import type { Profile } from './profiles.ts';

/** A folder in which one agent keeps sessions in one format. */
export interface Store {
  readonly agent: string;
  readonly format: string;
  readonly root: string;
  readonly profile: string;
  /** The values that the agent's store variables had when it was found. A resumed session gets them again. */
  readonly env: Env;
  /** Stands for `root` in its key, so that a store which has moved keeps the names of its sources. */
  readonly namedAs?: string;
  /** Its folder is gone for good. `root` is then where its sessions are put back, and is not scanned for it. */
  readonly isForgotten?: boolean;
  /** Sets an imported source apart from one that has the same place in the store. */
  readonly copy?: number;
  /** The id of the device that has it, if that is another. Only its originals are here, and it is never scanned. */
  readonly device?: string;
}

export const storeKey = ({
  agent,
  format,
  root,
  namedAs,
  copy,
  device,
}: Omit<Store, 'profile' | 'env'>): string =>
  `${agent}/${format}${copy ? `#${copy}` : ''}${device ? `@${device}` : ''}:${namedAs ?? root}`;

const rootOf = (format: StoreFormat, env: Env) =>
  path.resolve(currentFolder(), format.root(env, agentHomeOf(env)));

const existing = (roots: readonly string[]) =>
  roots.filter((root) => fs.existsSync(root)).map((root) => path.resolve(currentFolder(), root));

const otherRootsOf = (format: StoreFormat, env: Env) =>
  existing(format.otherRoots?.(env, agentHomeOf(env)) ?? []);

/** A path that is relative to the caller's folder would name another store in a session's folder. */
function anchored({ formats }: Agent, variable: string, env: Env): string | undefined {
  const given = env[variable];
  if (!given || path.isAbsolute(given)) return given;
  const whole = path.resolve(currentFolder(), given);
  const isSame = formats.every(
    (format) => rootOf(format, env) === rootOf(format, { ...env, [variable]: whole }),
  );
  return isSame ? whole : given;
}

function storesOf(
  profiles: readonly Profile[],
  callerEnv: Env,
  usualRoots: (format: StoreFormat, env: Env) => string[],
): Store[] {
  // Each read of `process.env` is a call out of JavaScript.
  const shared = { ...callerEnv };
  return profiles.flatMap(({ name, agent, env: own }) => {
    if (!agent) return [];
    const full = { ...shared, ...own };
    const env = Object.fromEntries(
      (agent.storeVariables ?? []).flatMap((variable) =>
        full[variable] ? [[variable, anchored(agent, variable, full)]] : [],
      ),
    );
    return agent.formats.flatMap((format) =>
      [...usualRoots(format, full), ...otherRootsOf(format, full)].map((root) => ({
        agent: agent.name,
        format: format.name,
        root,
        profile: name,
        env,
      })),
    );
  });
}

/**
 * Where the profiles would keep sessions in this environment, whether or not anything is there.
 * Those of a format's other roots that exist follow its usual one.
 */
export const expectedStores = (profiles: readonly Profile[], callerEnv: Env): Store[] =>
  storesOf(profiles, callerEnv, (format, env) => [rootOf(format, env)]);

/** Those of `expectedStores` that exist. Every command asks, so nothing is built for the many that do not. */
export const presentStores = (profiles: readonly Profile[], callerEnv: Env): Store[] =>
  storesOf(profiles, callerEnv, (format, env) => existing([format.root(env, agentHomeOf(env))]));
