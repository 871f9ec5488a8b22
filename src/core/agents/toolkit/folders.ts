import path from 'node:path';
import { currentFolder, expandHome } from '../../base/places.ts';

/** The folder that an agent's setting names, unless it is relative and so another one in each project. */
export const fixedFolder = (setting: string | undefined, home: string): string | undefined =>
  setting && (setting.startsWith('~') || path.isAbsolute(setting)) ? expandHome(setting, home) : undefined;

/** The folder that a variable names, for an agent that expands `~` itself and takes the rest from where it is started. */
export const namedFolder = (value: string, home: string): string =>
  fixedFolder(value, home) ?? path.resolve(currentFolder(), value);

/** The path in a `file:` URL, as the system that wrote it spells it, which need not be this one. */
export function folderOfUrl(url: string | undefined): string | undefined {
  const given = /^file:\/\/(.+)/.exec(url ?? '')?.[1];
  if (!given) return undefined;
  const plain = process.getBuiltinModule('node:querystring').unescape(given);
  const onDrive = /^\/?(\w:.*)/.exec(plain)?.[1];
  if (onDrive) return path.win32.normalize(onDrive);
  return plain.startsWith('/') ? plain : path.win32.normalize(`//${plain}`);
}
