import path from 'node:path';
import { expandHome } from '../../base/places.ts';

/** The folder that an agent's setting names, unless it is relative and so another one in each project. */
export const fixedFolder = (setting: string | undefined, home: string): string | undefined =>
  setting && (setting.startsWith('~') || path.isAbsolute(setting)) ? expandHome(setting, home) : undefined;
