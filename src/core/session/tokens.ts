import { estimateTokenCount } from 'tokenx';

const LONG_RUN = /[\w+/-]{24,}/g;
const CHANGE_OF_KIND = /\d[A-Za-z]|[a-z][A-Z\d]|[A-Z]\d/g;
const HEX = /^[\da-f-]+$/i;
/** The end of a key, and an escape. A tokenizer splits these more finely than the punctuation of prose. */
const JSON_MARK = /":|\\[n"]/g;

const countOf = (text: string, pattern: RegExp) => text.match(pattern)?.length ?? 0;

/** Hashes, ids and base64 change between digits and cases far more often than names and paths do. */
const isEncoded = (run: string) => countOf(run, CHANGE_OF_KIND) * 5 > run.length;

/** For prose, code, JSON, hex and base64, within about a tenth of the count of OpenAI's o200k tokenizer. */
export function estimateTokens(text: string): number {
  let encoded = 0;
  const rest = text.replace(LONG_RUN, (run) => {
    if (!isEncoded(run)) return run;
    encoded += run.length / (HEX.test(run) ? 1.65 : 1.45);
    return '';
  });
  return estimateTokenCount(rest) + Math.ceil(encoded + countOf(rest, JSON_MARK) * 0.6);
}
