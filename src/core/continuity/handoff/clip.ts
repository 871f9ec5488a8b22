import { plain } from '../../base/plain-text.ts';
import { maskSecrets } from '../../session/secrets/mask.ts';
import { estimateTokens } from '../../session/tokens.ts';

/** Claude Code adds these to a tool's output. They instruct its own model, and would mislead another. */
const REMINDER = /<system-reminder>[^]{0,4000}?<\/system-reminder>/g;

export const cleanOutput = (output: string): string => plain(output).replace(REMINDER, '').trim();

export const CUT = '[…]';
/** Characters per token beyond which a long text is cut before it is even counted. */
const TOKEN_LENGTH_LIMIT = 12;
/** Longer than any secret, so that masking sees whole each one that reaches into what is kept. */
const MARGIN = 16_000;

/** Masks only the ends of a text that is far longer than `length`. */
function maskedEnds(text: string, length: number): string {
  const reach = length + MARGIN;
  if (text.length <= 2 * reach) return maskSecrets(text);
  const [head, tail] = [maskSecrets(text.slice(0, reach)), maskSecrets(text.slice(-reach))];
  const hasMargin = Math.min(head.length, tail.length) > length + MARGIN / 2;
  return hasMargin ? `${head.slice(0, length)}\n${CUT}\n${tail.slice(-length)}` : maskSecrets(text);
}

/** Masked, and cut in the middle to at most so many tokens. Twice as much of the end is kept as of the start. */
export function clip(text: string, tokens: number): string {
  const whole = maskedEnds(text, Math.max(1, Math.floor(tokens * TOKEN_LENGTH_LIMIT)));
  let [clipped, length] = [whole, whole.length];
  for (let count; (count = estimateTokens(clipped)) > tokens && length > 0;) {
    length = Math.max(0, Math.floor((0.95 * length * tokens) / count));
    const start = Math.floor(length / 3);
    const [head, tail] = [whole.slice(0, start), whole.slice(whole.length - length + start)];
    const lines = [head.replace(/\n[^\n]{0,120}$/, ''), CUT, tail.replace(/^[^\n]{0,120}\n(?=.)/, '')];
    clipped = lines.join('\n');
  }
  return clipped.toWellFormed();
}
