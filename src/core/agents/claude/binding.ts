import { string } from '../../base/json.ts';
import { type Binding, startWithId } from '../binding.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { isLive } from './continuation.ts';
import { transcripts } from './transcripts.ts';

const ACTIVITIES = { busy: 'running', waiting: 'waiting', idle: 'idle' } as const;

export const binding: Binding = {
  start: startWithId,
  // Each process keeps a note of its session, which follows /clear, /branch and /resume.
  look({ env, home, pids }) {
    const store = new StoreScan(transcripts.root(env, home));
    const note = pids()
      .map((pid) => store.json(`sessions/${pid}.json`))
      .find(isLive);
    const id = string(note?.sessionId);
    const activity = Object.entries(ACTIVITIES).find(([status]) => status === note?.status)?.[1];
    return id === undefined ? undefined : { id, activity };
  },
};
