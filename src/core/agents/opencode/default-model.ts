import path from 'node:path';
import { type JsonObject, object, objects, string } from '../../base/json.ts';
import type { Destination } from '../continuation.ts';
import { commentedJson, parseCommentedJson } from '../toolkit/commented-json.ts';
import { StoreScan } from '../toolkit/store-scan.ts';

/** The folders that OpenCode reads a project's settings from, nearest first: up to the top of the repository. */
function projectFolders(cwd: string): string[] {
  const isTop = path.dirname(cwd) === cwd || new StoreScan(cwd).stat('.git') !== undefined;
  return [cwd, ...(isTop ? [] : projectFolders(path.dirname(cwd)))];
}

/** OpenCode's settings, the one that wins first. */
function settingsOf({ env, home, cwd }: Destination): JsonObject[] {
  const inFolder = (folder?: string) =>
    folder ? ['opencode.jsonc', 'opencode.json'].map((name) => path.join(folder, name)) : [];
  const global = path.join(env.XDG_CONFIG_HOME || path.join(home, '.config'), 'opencode');
  const project = env.OPENCODE_DISABLE_PROJECT_CONFIG ? [] : projectFolders(cwd);
  const files = [
    ...inFolder(env.OPENCODE_CONFIG_DIR),
    ...[home, ...project.toReversed()].flatMap((folder) => inFolder(path.join(folder, '.opencode'))),
    ...project.flatMap(inFolder),
    ...(env.OPENCODE_CONFIG ? [path.resolve(cwd, env.OPENCODE_CONFIG)] : []),
    ...inFolder(global),
    path.join(global, 'config.json'),
  ];
  return [
    parseCommentedJson(env.OPENCODE_CONFIG_CONTENT),
    ...files.map((file) => commentedJson(new StoreScan(path.dirname(file)), path.basename(file))),
  ];
}

/** Version 1 resumes with the model of the last prompt, so that must be the one that a new session would use. */
export function defaultModel(to: Destination): { providerID: string; modelID: string } {
  const { env, home } = to;
  const settings = settingsOf(to);
  const first = (pick: (from: JsonObject) => unknown) =>
    settings.map((one) => string(pick(one))).find(Boolean);
  const agent = first((one) => one.default_agent) ?? 'build';
  const configured = first((one) => object(object(one.agent)[agent]).model) ?? first((one) => one.model);
  const expanded = configured?.replace(/\{env:(\w+)\}/g, (_, name: string) => env[name] ?? '');
  const [, providerID, modelID] = /^([^/]+)\/(.+)$/.exec(expanded ?? '') ?? [];
  if (providerID && modelID) return { providerID, modelID };
  const state = new StoreScan(path.join(env.XDG_STATE_HOME || path.join(home, '.local/state'), 'opencode'));
  const [recent] = objects(state.json('model.json').recent);
  return { providerID: string(recent?.providerID) ?? 'other', modelID: string(recent?.modelID) ?? 'other' };
}
