import { RethreadError } from '../../base/errors.ts';
import type { Transcript } from '../../history/transcript.ts';
import { BRANCH_LABELS, counted } from '../../session/labels.ts';
import { estimateTokens } from '../../session/tokens.ts';
import { messageText, safeTitle, sessionLine, takeTokens } from '../quoting.ts';
import { matchesIn } from './matches.ts';
import { outlineWithin } from './outline.ts';
import { escapeQuote, quoted, type Scope, sessionIn } from './scope.ts';

export interface ReadRequest {
  readonly ref: string;
  /** A message's id, or else its number. */
  readonly around?: string | number;
  /** From 1, or from -1 for the last. */
  readonly page?: number;
  readonly cursor?: string;
  /** Words to find in the session. */
  readonly query?: string;
  readonly maxTokens?: number;
}

export const PAGE_SIZE = 20;
export const READ_TOKENS = { least: 500, usual: 4000, most: 20_000 };

/** Where reading starts. It is what a cursor spells, so the server keeps no state. */
interface Start {
  readonly at: number;
  /** Characters of that message that were already read. */
  readonly offset: number;
  /** Whether that message has all its tool text. */
  readonly isWhole: boolean;
  readonly allBranches: boolean;
}

const BEGINNING: Start = { at: 0, offset: 0, isWhole: false, allBranches: false };
const MESSAGES_BEFORE = 5;
/** Enough for the lines that follow an outline or a list of matches. */
const NOTE_TOKENS = 90;
/** The rest of an outline, from the turn at this index. */
const OUTLINE_CURSOR = /^o(\d+)$/;

const cursorOf = ({ at, offset, isWhole, allBranches }: Start) =>
  `m${at}+${offset}${isWhole ? 'w' : ''}${allBranches ? 'b' : ''}`;

function parseCursor(cursor: string): Start {
  const [, at, offset, whole, branches] = /^m(\d+)\+(\d+)(w)?(b)?$/.exec(cursor) ?? [];
  if (!at) throw new RethreadError('usage', 'That is not a cursor from read_thread.');
  return { at: Number(at), offset: Number(offset), isWhole: Boolean(whole), allBranches: Boolean(branches) };
}

function startOf(request: ReadRequest, open: (allBranches: boolean) => Transcript): Start {
  const { page, cursor } = request;
  // Some models fill in every argument, and leave those that they do not mean empty.
  const around = request.around === '' ? undefined : request.around;
  // A model that goes on reading tends to repeat its other arguments, so the cursor wins.
  if (cursor) return parseCursor(cursor);
  if (around !== undefined && page !== undefined)
    throw new RethreadError('usage', 'Give "around" or "page", not both.');
  const { length } = open(false);
  if (page !== undefined) {
    const pages = Math.ceil(length / PAGE_SIZE);
    if (page === 0 || Math.abs(page) > pages)
      throw new RethreadError('not-found', `This session has ${counted(pages, 'page')}, counted from 1.`);
    return { ...BEGINNING, at: (page < 0 ? pages + page : page - 1) * PAGE_SIZE };
  }
  if (around === undefined) return BEGINNING;
  for (const allBranches of typeof around === 'string' ? [false, true] : []) {
    const at = open(allBranches).indexOf(around);
    if (at >= 0) return { at, offset: 0, isWhole: true, allBranches };
  }
  const number = Number(around);
  if (Number.isInteger(number) && number >= 1 && number <= length)
    return { ...BEGINNING, at: number - 1, isWhole: true };
  throw new RethreadError(
    'not-found',
    `This session has no such message. It has ${counted(length, 'message')}.`,
  );
}

function blockAt(transcript: Transcript, at: number, isWhole = false, offset = 0) {
  const message = transcript.messageAt(at);
  if (!message)
    throw new RethreadError('not-found', 'The session has changed since that cursor. Read it anew.');
  const notes = [message.role, message.branch && BRANCH_LABELS[message.branch], offset > 0 && 'continued'];
  const head = `\n[${at + 1}] ${notes.filter(Boolean).join(', ')}\n`;
  return { head, body: escapeQuote(messageText(message, isWhole)).slice(offset) };
}

const costOf = (text: string) => estimateTokens(text) + 1;

/** Whole messages while they fit. Only the first is ever split, so that reading always gets further. */
function readOn(
  transcript: Transcript,
  start: Start,
  end: number,
  budget: number,
): { blocks: string[]; next: Start } {
  const blocks: string[] = [];
  let left = budget;
  let { at } = start;
  for (; at < end; at += 1) {
    const isFirst = at === start.at;
    const { head, body } = isFirst
      ? blockAt(transcript, at, start.isWhole, start.offset)
      : blockAt(transcript, at);
    const taken = takeTokens(body, Math.max(0, left - costOf(head) - 1));
    if (taken.length < body.length && isFirst)
      return { blocks: [head + taken], next: { ...start, offset: start.offset + taken.length } };
    if (taken.length < body.length || (left -= costOf(head + body)) < 0) break;
    blocks.push(head + body);
  }
  return { blocks, next: { ...BEGINNING, at, allBranches: start.allBranches } };
}

function readBefore(transcript: Transcript, target: number, budget: number): string[] {
  const blocks: string[] = [];
  let left = budget;
  for (let at = target - 1; at >= Math.max(0, target - MESSAGES_BEFORE); at -= 1) {
    const { head, body } = blockAt(transcript, at);
    if ((left -= costOf(head + body)) < 0) break;
    blocks.unshift(head + body);
  }
  return blocks;
}

/** The budget covers the whole answer. */
export function readThread(scope: Scope, request: ReadRequest): string {
  const session = sessionIn(scope, request.ref);
  const opened: Transcript[] = [];
  const open = (allBranches: boolean) =>
    (opened[Number(allBranches)] ??= scope.transcript(session.ref, allBranches));
  const budget = request.maxTokens ?? READ_TOKENS.usual;
  const head = takeTokens(`${sessionLine(session)}\n${safeTitle(session)}`, Math.floor(budget / 3));
  const listRoom = budget - costOf(quoted(head)) - NOTE_TOKENS;
  const list = (lines: readonly string[], note: string) =>
    `${quoted([head, '', ...lines].join('\n'))}\n${note}`;
  const outline = (first: number) => {
    const { lines, next } = outlineWithin(open(false), session.cwd, first, listRoom);
    const more = next === undefined ? '' : `\nFor the rest of the outline, pass cursor "o${next}".`;
    return list(
      lines,
      `This is an outline of ${counted(open(false).length, 'message')}. To read them, pass a number as "around", words as "query", or "page": 1.${more}`,
    );
  };
  const outlineFrom = OUTLINE_CURSOR.exec(request.cursor ?? '')?.[1];
  if (outlineFrom) return outline(Number(outlineFrom));
  // A model that goes on from a match tends to repeat its query, so a place wins over that.
  const namesPlace = Boolean(request.cursor) || (request.around ?? '') !== '' || request.page !== undefined;
  if (!namesPlace && request.query?.trim()) {
    const { lines, note } = matchesIn(open(false), request.query, listRoom);
    return list(lines, note);
  }

  const start = startOf(request, open);
  const transcript = open(start.allBranches);
  const { length } = transcript;
  if (request.cursor && start.at >= length) blockAt(transcript, start.at);

  const answer = (blocks: readonly string[], next: Start) =>
    [
      quoted([head, ...blocks].join('\n')),
      `${counted(length, 'message')} in ${counted(Math.ceil(length / PAGE_SIZE), 'page')}${start.allBranches ? ', with every branch' : ''}.`,
      next.at < length ? `To read on, pass cursor "${cursorOf(next)}".` : 'This is the end of the session.',
    ].join('\n');
  const longestCursor = { at: length - 1, offset: 1e9, isWhole: true, allBranches: true };
  const room = budget - costOf(answer([], longestCursor));
  const before = start.isWhole && !request.cursor ? readBefore(transcript, start.at, room / 3) : [];
  const end = request.page && !request.cursor ? Math.min(length, start.at + PAGE_SIZE) : length;
  const { blocks, next } = readOn(
    transcript,
    start,
    end,
    before.reduce((left, block) => left - costOf(block), room),
  );
  const isLong = next.at < length && length > PAGE_SIZE;
  return isLong && !namesPlace ? outline(0) : answer([...before, ...blocks], next);
}
