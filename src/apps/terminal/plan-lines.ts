import { shellQuote } from '../../core/base/programs.ts';
import type { Attachment } from '../../core/continuity/attach.ts';
import type { Obstacle, Plan } from '../../core/continuity/plan.ts';
import { aboutTokens } from '../../core/session/labels.ts';
import { maskingReport } from '../../core/session/secrets/tally.ts';
import { plainLine } from './text.ts';

const PREVIEWED = 10;

function attachmentLines({ label, tokens, outline }: Attachment): string[] {
  if (outline.length === 0) return [];
  const earlier = outline.length - PREVIEWED;
  return [
    `  Attached: ${label}, ${aboutTokens(tokens)}`,
    ...(earlier > 0 ? [`    (${earlier} more before these)`] : []),
    ...outline.slice(-PREVIEWED).map((line) => `    ${line}`),
  ];
}

export function planLines({
  continuity,
  reason,
  warnings,
  recap,
  masked,
  attachment,
  rememberedArgs,
}: Plan): string[] {
  const recapLines = [
    recap.request && `  Last request: ${recap.request}`,
    recap.reply && `  Last reply: ${recap.reply}`,
  ];
  const lines = [
    `${continuity}: ${reason}`,
    ...warnings.map(({ text }) => `  ! ${text}`),
    ...(attachment ? attachmentLines(attachment) : recapLines),
    masked !== null && `  ${maskingReport(masked)}`,
    rememberedArgs.length > 0 && `  With the arguments from last time: ${shellQuote(rememberedArgs)}`,
  ];
  return lines.flatMap((line) => (line ? plainLine(line) : []));
}

export const obstacleMessage = ({ continuity, reason }: Plan, { kind, message }: Obstacle): string =>
  continuity === 'fresh' && reason !== message && kind === 'unable' ? `${reason} ${message}` : message;
