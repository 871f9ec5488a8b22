// The `commit:` and `blame:` filters, by which every list of sessions can show a blame.
import { messageOf, RethreadError } from '../../base/errors.ts';
import { expandHome } from '../../base/places.ts';
import type { Catalog } from '../../index/catalog.ts';
import { columnsOf, type SessionColumns } from '../../index/session-rows.ts';
import type { Filter, Query } from '../../search/query/parse.ts';
import type { Match } from '../../search/rank/ranking.ts';
import { excerptOf } from '../../session/progress/excerpt.ts';
import type { Blame, BlamedSession, BlameOptions } from './blame.ts';
import { type BlameTarget, fileTarget } from './target.ts';

/** A search field or a server cannot wait as long as a command. */
export const BLOCKING_GIT_MS = 5000;
/** A search field asks again at every key. A file may have changed after this long. */
const REUSED_MS = 3000;

interface Asker {
  readonly catalog: Catalog;
  readonly places: { readonly home: string };
  blame(target: BlameTarget, options: BlameOptions): Blame;
}

/** A catalog lasts until the history changes. */
const lastAnswers = new WeakMap<Catalog, { key: string; at: number; sessions: readonly BlamedSession[] }>();

const isBlameFilter = ({ name }: Filter): boolean => name === 'commit' || name === 'blame';

/** Best first. A commit that does not exist has none, as a word that does not occur has no match. */
export function blamedBy(history: Asker, { name, value }: Filter, cwd: string): readonly BlamedSession[] {
  const key = JSON.stringify([name, value, cwd]);
  const last = lastAnswers.get(history.catalog);
  if (last?.key === key && Date.now() - last.at < REUSED_MS) return last.sessions;
  try {
    const target =
      name === 'commit'
        ? { commit: value }
        : fileTarget(value.startsWith('~') ? expandHome(value, history.places.home) : value, cwd);
    const { sessions } = history.blame(target, { cwd, timeout: BLOCKING_GIT_MS });
    lastAnswers.set(history.catalog, { key, at: Date.now(), sessions });
    return sessions;
  } catch (error) {
    if (!(error instanceof RethreadError) || error.code === 'damaged') throw error;
    if (name === 'commit' && error.code === 'not-found') return [];
    throw new RethreadError('usage', messageOf(error), { cause: error });
  }
}

/** The filter whose order and messages a query shows, which it does if it has no words. */
export const shownBlameOf = ({ terms, excluded, filters }: Query): Filter | undefined =>
  terms.length + excluded.length > 0
    ? undefined
    : filters.find((one) => isBlameFilter(one) && !one.isNegated);

export function inBlameOrder(sessions: SessionColumns, blamed: readonly BlamedSession[]): SessionColumns {
  const places = blamed.map(({ ref }) => sessions.placeOf(ref)).filter((at) => at >= 0);
  return columnsOf(places.map((at) => sessions.row(at)));
}

/** The prompts behind a message, as one masked line. */
export const promptLine = ({ prompt, earlierPrompt }: BlamedSession): string =>
  excerptOf([prompt, earlierPrompt && `(before that: ${earlierPrompt})`].filter(Boolean).join(' '));

export const blameMatch = (session: BlamedSession): Match & Pick<BlamedSession, 'evidence'> => ({
  snippet: promptLine(session),
  highlights: [],
  matchedIn: 'tool',
  messageId: session.messageId,
  position: session.position,
  matchedBranch: session.messageBranch,
  missing: [],
  evidence: session.evidence,
});
