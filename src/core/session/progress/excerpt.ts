import { plain } from '../../base/plain-text.ts';
import { maskSecrets } from '../secrets/mask.ts';

const LENGTH = 240;
/** Far more is masked than is kept, so that a secret is still recognised where the excerpt cuts it. */
const MASKED_LENGTH = 2000;
/** The marks of headings, bold text, fences and rules. */
const MARKUP = /^#{1,6} |(?<![\w/*])\*\*(?=[\w`"])|(?<=[^\s/*])\*\*(?![\w/*])|^\s*(?:```\w*|-{3,})$/gm;

/** The start of a text as one masked line. Unless it is code, without the marks of Markdown. */
export function excerptOf(text: string, { isCode = false } = {}): string {
  const whole = text.trim();
  const masked = plain(maskSecrets(whole.slice(0, MASKED_LENGTH)));
  const line = (isCode ? masked : masked.replace(MARKUP, '')).replace(/\s+/g, ' ').trim();
  const isCut = line.length > LENGTH || whole.length > MASKED_LENGTH;
  return isCut ? `${line.slice(0, LENGTH - 1).toWellFormed()}…` : line;
}
