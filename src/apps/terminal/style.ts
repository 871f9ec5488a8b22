import { AGENTS } from '../../core/agents/agents.ts';
import type { Env } from '../../core/base/places.ts';
import type { Range } from '../../core/search/query/term.ts';
import { plainLine } from './text.ts';

export type Paint = (text: string) => string;

export type Style = Record<
  'bold' | 'dim' | 'match' | 'good' | 'bad' | 'warning' | 'accent' | 'reverse',
  Paint
> & {
  agent(name: string): Paint;
};

/** In the order of the agents, so that the first eight differ. Yellow is left to matches. */
const AGENT_COLOURS = [35, 32, 94, 36, 95, 92, 34, 96];

/** With NO_COLOR, weight and underline remain. Off a terminal, nothing does. */
export function styleFor(stream: { isTTY?: boolean }, env: Env): Style {
  const isStyled = stream.isTTY === true && env.TERM !== 'dumb';
  const code =
    (on: number | string, off: number | string): Paint =>
    (text) =>
      isStyled && text ? `\x1b[${on}m${text}\x1b[${off}m` : text;
  const colour = (on: number): Paint => (env.NO_COLOR ? (text) => text : code(on, 39));
  return {
    bold: code(1, 22),
    dim: code(2, 22),
    reverse: code(7, 27),
    match: env.NO_COLOR ? code('1;4', '22;24') : code('1;33', '22;39'),
    good: colour(32),
    bad: colour(31),
    warning: colour(33),
    accent: colour(36),
    agent: (name) =>
      colour(AGENT_COLOURS[AGENTS.findIndex((agent) => agent.name === name) % AGENT_COLOURS.length] ?? 39),
  };
}

/** One line of session text, with its matches painted. */
export function highlighted(text: string, ranges: readonly Range[], paint: Paint): string {
  let line = '';
  let at = 0;
  for (const [start, end] of ranges) {
    line += plainLine(text.slice(at, start)) + paint(plainLine(text.slice(start, end)));
    at = end;
  }
  return line + plainLine(text.slice(at));
}
