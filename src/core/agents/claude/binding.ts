import { type Binding, startWithId } from '../binding.ts';
import { StoreScan } from '../toolkit/store-scan.ts';
import { liveNotes } from './presence.ts';
import { transcripts } from './transcripts.ts';

export const binding: Binding = {
  start: startWithId,
  look({ env, home, pids }) {
    const [note] = liveNotes(new StoreScan(transcripts.root(env, home)), pids());
    return note && { id: note.id, activity: note.activity };
  },
};
