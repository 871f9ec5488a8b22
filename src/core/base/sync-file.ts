import fs from 'node:fs';
import path from 'node:path';
import type { Places } from './places.ts';

/** Holds the place and the key. */
export const syncFile = ({ state }: Places): string => path.join(state, 'sync.json');

export const isSyncOn = (places: Places): boolean => fs.existsSync(syncFile(places));
