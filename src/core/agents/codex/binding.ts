import type { Binding } from '../binding.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { rollouts } from './rollouts.ts';

const ID_START = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{4,12}/;

function activityIn(title: string) {
  if (/Action Required/i.test(title)) return 'waiting';
  if (/\bReady\b/.test(title)) return 'idle';
  return /\b(?:Working|Thinking|Waiting)\b/.test(title) ? 'running' : undefined;
}

export const binding: Binding = {
  // A hook would raise a trust screen, whose answer goes into the user's settings.
  reveal: () => ({ args: ['-c', 'tui.terminal_title=["activity","run-state","thread-id"]'] }),
  // The title cuts the id short. The lock file of the open session has all of it.
  look({ env, home, title }) {
    const start = ID_START.exec(title)?.[0];
    if (!start) return undefined;
    const { files } = new StoreScan(rollouts.root(env, home)).list('thread-writer-locks');
    const [lock, another] = files.filter((name) => name.startsWith(start) && name.endsWith('.lock'));
    return lock && !another ? { id: lock.replace(/\.lock$/, ''), activity: activityIn(title) } : undefined;
  },
};
