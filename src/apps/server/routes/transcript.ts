import * as z from 'zod';
import { findOccurrences, locateQuote } from '../../../core/session/occurrences.ts';
import { type Turn, turnInSteps, turnRanges } from '../../../core/session/progress/outline.ts';
import { follow } from '../../../live/changes.ts';
import { sessionStates } from '../../../live/workspace/views.ts';
import { call, stream, watch } from '../route.ts';

const BATCH_MS = 50;

const ref = z.string();
const Shown = z.object({ ref, allBranches: z.boolean().optional() });
const index = z.int().min(0);

export const Quote = z.object({
  snippet: z.string(),
  highlights: z.array(z.tuple([index, index]).readonly()).readonly(),
});

export const transcriptRoutes = {
  /** A session and its kin. Null while the history does not have it. */
  'session.watch': watch(z.object({ ref }), (input, { history, watcher, workspaces, signal }) => {
    const read = () => {
      const { catalog } = history;
      const row = catalog.find(input.ref);
      if (!row) return null;
      const parent = row.parent === null ? undefined : catalog.find(row.parent);
      return {
        session: catalog.session(row),
        state: sessionStates(history, workspaces).get(row.ref),
        parent: parent && catalog.session(parent),
        children: catalog.rows
          .filter((other) => other.parent === row.ref)
          .map((child) => catalog.session(child)),
      };
    };
    return follow([watcher.changes, workspaces.changes], read, signal);
  }),

  /** `at` is a message id, and `quote` a search hit in it. Null while the history does not have the session. */
  'transcript.watch': watch(
    Shown.extend({ at: z.string().optional(), quote: Quote.optional() }),
    (input, { history, watcher, transcripts, signal }) => {
      const read = async () => {
        if (!history.catalog.find(input.ref)) return null;
        const { transcript, stamp } = transcripts.get(input);
        const at = input.at === undefined ? -1 : transcript.indexOf(input.at);
        return {
          stamp,
          length: transcript.length,
          place: at < 0 ? undefined : await locateQuote(transcript.slice(at, at + 1), at, input.quote),
          hasOtherBranches: transcript.otherBranchCount > 0,
        };
      };
      return follow([watcher.changes], read, signal);
    },
  ),

  'transcript.page': call(Shown.extend({ start: index, end: index }), (input, { transcripts }) =>
    transcripts.get(input).transcript.slice(input.start, input.end),
  ),

  'transcript.runs': call(Shown, (input, { transcripts }) => transcripts.get(input).transcript.toolRuns()),

  /** The turns from the message at index `from` on, in batches. The last batch says so. */
  'transcript.outline': stream(Shown.extend({ from: index }), async function* (input, { transcripts }) {
    const { transcript } = transcripts.get(input);
    let [turns, sentAt]: [Turn[], number] = [[], performance.now()];
    for (const range of turnRanges(transcript, input.from)) {
      turns.push(await turnInSteps(transcript, range));
      if (performance.now() - sentAt < BATCH_MS) continue;
      yield { turns, isLast: false };
      [turns, sentAt] = [[], performance.now()];
    }
    yield { turns, isLast: true };
  }),

  /** A stream of one answer, so that the next keystroke can cancel it. */
  'transcript.find': stream(
    Shown.extend({ text: z.string().min(1) }),
    async function* (input, { transcripts, signal }) {
      yield await findOccurrences(transcripts.get(input).transcript, input.text, signal);
    },
  ),
};
