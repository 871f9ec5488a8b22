import path from 'node:path';
import type { Presence } from '../presence.ts';
import { lockHolders } from '../toolkit/processes.ts';

const FOLDER = 'thread-writer-locks';

export const presence: Presence = {
  folder: FOLDER,
  caveat: 'it may hold on for a minute after you quit',
  holders(store) {
    const locks = store.list(FOLDER).files.filter((name) => /^[^.].*\.lock$/.test(name));
    const held = lockHolders(
      locks.map((name) => store.resolve(`${FOLDER}/${name}`)),
      'codex',
    );
    return new Map([...held].map(([file, pid]) => [path.basename(file, '.lock'), { pid }]));
  },
};
