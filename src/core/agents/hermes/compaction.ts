// A compaction sets every row aside, then writes the first few again, a summary, and the last few again.
import { type JsonObject, parseJson, string } from '../../base/json.ts';
import { textOf } from '../../session/model.ts';
import { chatCalls, chatParts } from '../toolkit/chat.ts';
import type { Row } from '../toolkit/rows.ts';

const STRUCTURED = '\0json:';
const SUMMARY_START = /^\[(?:CONTEXT COMPACTION|CONTEXT SUMMARY|PRIOR CONTEXT)/;
const AFTER_SUMMARY = /--- END OF CONTEXT SUMMARY[^\n]*---/;
const BEFORE_SUMMARY = /^\[PRIOR CONTEXT[^\n]*\n([\s\S]*?)\[END OF PRIOR CONTEXT[^\n]*\]/;
const STRIPPED_IMAGE = /\n?\[Attached image[^\]\n]*\]/g;
const LONGEST_HEAD = 16;

export const contentOf = ({ content }: JsonObject): unknown =>
  typeof content === 'string' && content.startsWith(STRUCTURED)
    ? parseJson(content.slice(STRUCTURED.length))
    : content;

export const isUndone = (row: JsonObject): boolean => row.active === 0 && row.compacted !== 1;

/** To keep roles alternating, Hermes may join a summary to the first message that it keeps. */
export function splitSummary(text: string): { summary: string; kept: string } | undefined {
  if (!SUMMARY_START.test(text)) return undefined;
  const [prior = '', before = ''] = BEFORE_SUMMARY.exec(text) ?? [];
  const [summary = '', after = ''] = text.slice(prior.length).split(AFTER_SUMMARY);
  return { summary: summary.trim(), kept: (before + after).trim() };
}

const textIn = (row: JsonObject) => textOf(chatParts(contentOf(row)));

/** A copy may have lost its images. That of a call or its result may be shortened, so its id stands for it. */
function signature(row: JsonObject): string {
  const calls = chatCalls(row.tool_calls).map((part) => (part.type === 'tool' ? part.callId : part.type));
  const text = textIn(row).replace(STRIPPED_IMAGE, '');
  const said = splitSummary(text)?.kept ?? text.trim();
  return `${string(row.role)}:${string(row.tool_call_id) ?? (calls.join() || said)}`;
}

/** Marks the rows that a compaction repeated, as `derived.isCopy`. */
export function markCopies(rows: Row[]): Row[] {
  if (!rows.some(({ row }) => row.compacted === 1)) return rows;
  const live = rows.filter(({ row }) => !isUndone(row));
  const signatures = live.map(({ row }) => signature(row));
  const copies = new Set<Row>();
  let previousSummary = 0;
  for (const [at, { row }] of live.entries()) {
    const split = row.role === 'tool' ? undefined : splitSummary(textIn(row));
    if (!split) continue;
    const headAt = signatures.lastIndexOf(signatures[0] ?? '', at - 1);
    const end = headAt > previousSummary && at - headAt <= LONGEST_HEAD ? headAt : at;
    for (const head of live.slice(end, at)) copies.add(head);
    // The tail repeats earlier rows in their order, so each match must come after the one before.
    const earlier = signatures.slice(previousSummary, end);
    let from = 0;
    for (let next = split.kept || row.tool_calls ? at : at + 1; next < live.length; next++) {
      from = earlier.indexOf(signatures[next] ?? '', from) + 1;
      if (from === 0) break;
      copies.add(live[next] as Row);
    }
    previousSummary = at;
  }
  return rows.map((row) => (copies.has(row) ? { ...row, derived: { isCopy: true } } : row));
}
