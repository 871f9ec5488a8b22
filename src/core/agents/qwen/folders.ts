import { object, string } from '../../base/json.ts';
import type { Env } from '../../base/places.ts';
import { commentedJson } from '../toolkit/commented-json.ts';
import { fixedFolder, namedFolder } from '../toolkit/folders.ts';
import { StoreScan } from '../toolkit/store-scan.ts';

export const settingsFolder = (env: Env, home: string): string =>
  namedFolder(env.QWEN_HOME || '~/.qwen', home);

export function runtimeFolder(env: Env, home: string): string {
  const usual = settingsFolder(env, home);
  const chosen =
    env.QWEN_RUNTIME_DIR ||
    string(object(commentedJson(new StoreScan(usual), 'settings.json').advanced).runtimeOutputDir);
  return fixedFolder(chosen, home) ?? usual;
}
