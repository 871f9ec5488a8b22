// Codex's settings as one launch sees them.
import { parseArgs } from 'node:util';
import type * as Toml from 'smol-toml';
import { type JsonObject, object, string } from '../../base/json.ts';
import type { Destination } from '../continuation.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { rollouts } from './rollouts.ts';

type Place = Pick<Destination, 'env' | 'home' | 'args'>;

const OPTIONS = {
  profile: { type: 'string', short: 'p' },
  config: { type: 'string', short: 'c', multiple: true },
  oss: { type: 'boolean' },
  'local-provider': { type: 'string' },
} as const;

/** Codex itself reports settings that are not valid. */
function parseToml(text = ''): JsonObject {
  // Loaded here, because every command loads this file and few need the parser.
  const { parse }: typeof Toml = require('smol-toml');
  try {
    return parse(text);
  } catch {
    return {};
  }
}

/** The layers that the arguments choose, the one that wins first, and then the settings file. */
function layersOf({ env, home, args }: Place): { chosen: JsonObject[]; base: JsonObject } {
  const store = new StoreScan(rollouts.root(env, home));
  const { values } = parseArgs({ args: [...args], options: OPTIONS, strict: false });
  const overrides = Object.fromEntries(
    (values.config ?? []).map((pair) => {
      const [, key = '', value] = /^\s*([^=]*?)\s*=\s*["']?(.*?)["']?\s*$/s.exec(String(pair)) ?? [];
      return [key, value];
    }),
  );
  const base = parseToml(store.text('config.toml'));
  const name = string(values.profile ?? overrides.profile ?? base.profile);
  // Earlier releases keep profiles in the one file.
  const profile = name
    ? [parseToml(store.text(`${name}.config.toml`)), object(object(base.profiles)[name])]
    : [];
  const local =
    values['local-provider'] ??
    [overrides, ...profile, base].find((layer) => layer.oss_provider)?.oss_provider;
  return { chosen: [values.oss ? { model_provider: local ?? 'ollama' } : {}, overrides, ...profile], base };
}

const firstOf = (layers: readonly JsonObject[], key: string) =>
  layers.map((layer) => string(layer[key])).find(Boolean);

export function settingOf(place: Place, key: string): string | undefined {
  const { chosen, base } = layersOf(place);
  return firstOf([...chosen, base], key);
}

/** Set only if a profile or an argument names one. */
export const chosenProvider = (place: Place): string | undefined =>
  firstOf(layersOf(place).chosen, 'model_provider');

/** A session names its provider, and Codex refuses to open it with another. */
export const providerOf = (place: Place): string => settingOf(place, 'model_provider') ?? 'openai';
