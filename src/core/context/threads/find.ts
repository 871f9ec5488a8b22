import { RethreadError } from '../../base/errors.ts';
import type { Hit } from '../../history/history.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import { filterText } from '../../search/query/parse.ts';
import { Searchable, type Term } from '../../search/query/term.ts';
import { highlightsOf } from '../../search/rank/snippet.ts';
import type { Mask } from '../../search/rank/texts.ts';
import { BRANCH_LABELS, counted, statusText } from '../../session/labels.ts';
import { maskEntry, maskSecrets } from '../../session/secrets/mask.ts';
import { safeTitle, sessionLine } from '../quoting.ts';
import { bestSnippet, searchedText } from './matches.ts';
import { quoted, type Scope, scopeName, visibleIn } from './scope.ts';

const FILTERS = ['agent', 'branch', 'file', 'after', 'before'] as const;

export interface FindRequest extends Partial<Record<(typeof FILTERS)[number], string>> {
  readonly query?: string;
  readonly limit?: number;
}

const LIMIT = 8;
/** Some hits are left out once their text has been read, such as every earlier search for the same words. */
const SPARE_HITS = { usual: 4, most: 100 };

/** A common word is in thousands of titles. A row lasts until its session changes. */
const safeTitles = new WeakMap<SessionRow, Searchable>();

const MASKED: Mask = {
  text: maskSecrets,
  entry: maskEntry,
  title(row) {
    const title = safeTitles.get(row) ?? new Searchable(safeTitle(row));
    safeTitles.set(row, title);
    return title;
  },
};

function queryOf(request: FindRequest): string {
  const filters = FILTERS.flatMap((name) => {
    const value = request[name];
    return value ? [filterText(name, value)] : [];
  });
  return [...filters, request.query ?? ''].join(' ');
}

/** The index's snippet was cut from unmasked text, so it is made anew. */
function describe(scope: Scope, hit: Hit, terms: readonly Term[]): string[] {
  const title = safeTitle(hit);
  const lacks = hit.missing.length > 0 ? `\nLacks: ${hit.missing.join(', ')}` : '';
  const status = scope.history.states.of([hit.ref]).map(statusText).join();
  const head = `${title}\n${sessionLine(hit)}${status && `\nState: ${status}`}${lacks}`;
  const isInTitle = terms.length === 0 || highlightsOf(title, terms).length > 0;
  const byTitle = isInTitle ? [head] : [];
  if (hit.position === null) return byTitle;
  const transcript = scope.transcript(hit.ref, hit.matchedBranch !== null);
  const at = transcript.indexOf(hit.position);
  const message = transcript.messageAt(at);
  const snippet = message && bestSnippet(searchedText(message), terms);
  if (!snippet) return byTitle;
  const place = message.branch ? BRANCH_LABELS[message.branch] : `message ${at + 1} of ${transcript.length}`;
  return [`${head}\n${place}, ${message.role}, id ${message.id}: ${snippet}`];
}

function describeIfReadable(scope: Scope, hit: Hit, terms: readonly Term[]): string[] {
  try {
    return describe(scope, hit, terms);
  } catch (error) {
    if (!(error instanceof RethreadError)) throw error;
    return [`${safeTitle(hit)}\n${sessionLine(hit)}\n${error.message}`];
  }
}

function findHits(scope: Scope, request: FindRequest, spare: number) {
  const { limit = LIMIT } = request;
  const { sessions, terms, approximate } = scope.history.search(queryOf(request), {
    limit: limit + spare,
    cwd: scope.folder,
    where: visibleIn(scope),
    mask: MASKED,
  });
  const hits: string[] = [];
  for (const hit of sessions) if (hits.length < limit) hits.push(...describeIfReadable(scope, hit, terms));
  return { hits, approximate, hasRunOut: hits.length < limit && sessions.length === limit + spare };
}

/** Best first, or latest first without words. */
export function findThread(scope: Scope, request: FindRequest): string {
  const { history } = scope;
  const first = findHits(scope, request, SPARE_HITS.usual);
  const { hits, approximate } = first.hasRunOut ? findHits(scope, request, SPARE_HITS.most) : first;
  const pending = history.refresher.isComplete
    ? ''
    : ' Tool output is still being indexed, so there may be more.';
  if (hits.length === 0) return `No session of ${scopeName(scope)} matches.${pending}`;
  return [
    // The corrected spellings are not named: they come from the words of every project.
    `${counted(hits.length, 'session')}${approximate ? ', none an exact match' : ''}.${pending}`,
    quoted(hits.map((hit, at) => `${at + 1}. ${hit.replaceAll('\n', '\n   ')}`).join('\n\n')),
    'To read one, call read_thread with its ref, and a message id as "around".',
  ].join('\n');
}
