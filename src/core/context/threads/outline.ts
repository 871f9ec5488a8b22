// An outline as a model reads it, within a budget.
import { type Outlinable, type Turn, turnAt, turnRanges } from '../../session/progress/outline.ts';
import { type Detail, detailsOf, NO_PROMPT } from '../../session/progress/turn-details.ts';
import { maskSecrets } from '../../session/secrets/mask.ts';
import { estimateTokens } from '../../session/tokens.ts';
import { takeTokens } from '../quoting.ts';
import { escapeQuote } from './scope.ts';

/** With less than this for each turn, the outline is given in several answers. */
const LEAST_TURN_TOKENS = 60;

const costOf = (line: string) => estimateTokens(line) + 1;

function clipped(line: string, tokens: number): string {
  const start = takeTokens(line, tokens);
  return start.length < line.length ? `${start}…` : line;
}

/** If not every detail fits, the outcome is kept first, then commits and pull requests. */
function turnText(turn: Turn, cwd: string | null, budget: number): string {
  const lineOf = (text: string) => clipped(escapeQuote(maskSecrets(text)), Math.floor(budget / 3));
  const weightOf = ({ number, tone }: Detail) =>
    number === turn.outcome?.number ? 2 : Number(tone === 'good');
  const head = lineOf(`[${turn.number}] user: ${turn.prompt || NO_PROMPT}`);
  const details = detailsOf(turn, cwd);
  const kept = new Map<Detail, string>();
  let left = budget - costOf(head) - costOf('  (99 more)');
  for (const detail of details.toSorted((a, b) => weightOf(b) - weightOf(a))) {
    const label = detail.label === 'you' ? 'user' : detail.label;
    const line = lineOf(`  [${detail.number}] ${label}${detail.text && ': '}${detail.text}`);
    if (costOf(line) > left) continue;
    left -= costOf(line);
    kept.set(detail, line);
  }
  const more = kept.size < details.length ? [`  (${details.length - kept.size} more)`] : [];
  return [head, ...details.flatMap((detail) => kept.get(detail) ?? []), ...more].join('\n');
}

/** The turns from the one at index `first` on. `next` is that of the first which did not fit. */
export function outlineWithin(
  messages: Outlinable,
  cwd: string | null,
  first: number,
  budget: number,
): { lines: string[]; next?: number } {
  const ranges = turnRanges(messages);
  const lines: string[] = [];
  let left = budget;
  for (let at = first; at < ranges.length; at++) {
    const share = Math.max(LEAST_TURN_TOKENS, Math.floor(left / (ranges.length - at)));
    if (share > left && at > first) return { lines, next: at };
    const text = turnText(turnAt(messages, ranges[at]!), cwd, share);
    left -= costOf(text);
    lines.push(text);
  }
  return { lines };
}
