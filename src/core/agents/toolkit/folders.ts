import path from 'node:path';
import { currentFolder, expandHome } from '../../base/places.ts';

/** The folder that an agent's setting names, unless it is relative and so another one in each project. */
export const fixedFolder = (setting: string | undefined, home: string): string | undefined =>
  setting && (setting.startsWith('~') || path.isAbsolute(setting)) ? expandHome(setting, home) : undefined;

/** The folder that a variable names, for an agent that expands `~` itself and takes the rest from where it is started. */
export const namedFolder = (value: string, home: string): string =>
  fixedFolder(value, home) ?? path.resolve(currentFolder(), value);
