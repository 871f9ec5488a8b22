// The same figures for any store, from empty.
import fs from 'node:fs';
import path from 'node:path';
import { newWord } from '../corpus/append.ts';
import type { Home } from './home.ts';
import { withPeakMemory } from './processes.ts';
import { duration, medianTime, megabytes, type Row } from './report.ts';
import { countSessions, indexInTwoSteps, msToFind, rethread, search, untilKept } from './rethread.ts';
import { repeat } from './timing.ts';

const APPENDS = { runs: 3, withinMs: 2000 };

interface Store {
  readonly sessions: number;
  /** Occurs only in the conversation of the largest session. */
  readonly word: string;
  /** Adds this prompt to the largest session. */
  readonly append: (prompt: string) => void;
  /** Further figures, once the store is indexed. */
  readonly more?: () => Promise<Row[1]>;
}

const bytesUnder = (folder: string) =>
  fs
    .readdirSync(folder, { recursive: true, withFileTypes: true })
    .reduce(
      (sum, entry) => sum + (entry.isFile() ? fs.statSync(path.join(entry.parentPath, entry.name)).size : 0),
      0,
    );

/** The home has the store and nothing else. It is removed afterwards. */
export async function survey(home: Home, { sessions, word, append, more }: Store): Promise<Row[1]> {
  const bytes = bytesUnder(home.folder);
  const rate = (ms: number) => `${duration(ms)}, ${(bytes / 1000 / ms).toFixed(0)} MB/s`;
  const { searchableMs, completeMs, cpuMs, peakBytes } = await indexInTwoSteps(home, word);
  const read = await countSessions(home);
  if (read !== sessions) throw new Error(`Rethread read ${read} of ${sessions} sessions.`);
  const found = await search(home, word);
  const [id = ''] = found.ids;
  const shown = await withPeakMemory(() => home.run(rethread('show', id), { keepsOnlyEnd: true }));
  const appends = await repeat(
    APPENDS.runs,
    async () => {
      const added = newWord();
      append(`Now check ${added} again`);
      const ms = msToFind(await search(home, added), id);
      await untilKept();
      return ms;
    },
    APPENDS.withinMs,
  );
  const further = await more?.();
  home.remove();
  return {
    Store: `${sessions}, ${megabytes(bytes)}`,
    Searchable: rate(searchableMs),
    Complete: rate(completeMs),
    CPU: duration(cpuMs),
    'Peak memory': megabytes(peakBytes),
    Search: duration(msToFind(found)),
    'Show the largest': `${duration(shown.ms)}, ${megabytes(shown.peakBytes)}`,
    'Appended, to found': medianTime(appends),
    ...further,
  };
}
