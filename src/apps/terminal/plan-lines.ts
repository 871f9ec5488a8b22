import { shellQuote } from '../../core/base/programs.ts';
import type { Obstacle, Plan } from '../../core/continuity/plan.ts';
import { plainLine } from './text.ts';

export function planLines({ continuity, reason, warnings, recap, rememberedArgs }: Plan): string[] {
  const lines = [
    `${continuity}: ${reason}`,
    ...warnings.map(({ text }) => `  ! ${text}`),
    recap.request && `  Last request: ${recap.request}`,
    recap.reply && `  Last reply: ${recap.reply}`,
    rememberedArgs.length > 0 && `  With the arguments from last time: ${shellQuote(rememberedArgs)}`,
  ];
  return lines.flatMap((line) => (line ? plainLine(line) : []));
}

export const obstacleMessage = ({ continuity, reason }: Plan, { kind, message }: Obstacle): string =>
  continuity === 'fresh' && reason !== message && kind === 'unable' ? `${reason} ${message}` : message;
