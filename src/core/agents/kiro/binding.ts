import { number } from '../../base/json.ts';
import type { Binding } from '../binding.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { kiroHome } from './event-logs.ts';

const FOLDER = 'sessions/cli';

export const binding: Binding = {
  // An open session has a lock file that names its process.
  look({ env, home, pids }) {
    const store = new StoreScan(kiroHome(env, home));
    const own = pids();
    const [lock, another] = store
      .list(FOLDER)
      .files.filter(
        (name) => name.endsWith('.lock') && own.includes(number(store.json(`${FOLDER}/${name}`).pid) ?? 0),
      );
    return lock && !another ? { id: lock.replace(/\.lock$/, '') } : undefined;
  },
};
