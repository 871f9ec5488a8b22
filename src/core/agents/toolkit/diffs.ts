// Unified diffs, from what editors record of an edit.

/** Comparing takes time in the square of the lines that differ. */
const MOST_CHANGED_LINES = 2000;

const marked = (mark: string, text: string) =>
  text
    ? text
        .replace(/\r?\n$/, '')
        .split(/\r?\n/)
        .map((line) => mark + line)
    : [];

/** `hunks` are the lines below the header. */
export const fileDiff = (file: string, hunks: readonly string[]): string =>
  [`--- ${file}`, `+++ ${file}`, ...hunks].join('\n');

/** For an edit whose place in the file is not recorded. */
export const replacementHunk = (before: string, after: string): string[] =>
  ['@@'].concat(marked('-', before), marked('+', after));

/** From a file's whole text before and after. */
export function hunksBetween(before: string, after: string): string[] {
  // Loaded on first use, which most commands never get to.
  const { structuredPatch } = require('diff') as typeof import('diff');
  const options = { context: 3, maxEditLength: MOST_CHANGED_LINES, stripTrailingCr: true };
  const patch = before ? structuredPatch('', '', before, after, '', '', options) : undefined;
  return (
    patch?.hunks.flatMap(({ oldStart, oldLines, newStart, newLines, lines }) =>
      [`@@ -${oldStart},${oldLines} +${newStart},${newLines} @@`].concat(lines),
    ) ?? replacementHunk(before, after)
  );
}
