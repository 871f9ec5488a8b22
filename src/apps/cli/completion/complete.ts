// Answers the scripts in scripts.ts.
import type { Command } from 'commander';
import { clip, plainLine } from '../../terminal/text.ts';
import { print } from '../output.ts';
import { type Candidate, slotOf } from './candidates.ts';
import type { Shell } from './scripts.ts';
import { valuesFor } from './values.ts';

const PATH_KINDS: Readonly<Record<string, string>> = { file: 'files', path: 'files', folder: 'folders' };
/** An id is session text, and bash types a candidate unquoted. So one that would need quotes is not offered. */
const NEEDS_NO_QUOTES = /^[\w-][\w@%+=:,./~-]*$/;
const DESCRIPTION_WIDTH = 70;
/** The values of COMP_TYPE with which bash lists several candidates. With others it may type each in whole. */
const BASH_LISTS = ['33', '63', '64'];

/** Bash's own words are also cut at `:` and `=`. The last word may be empty, or have an open quote. */
function bashWords(line: string): string[] {
  const words = line.matchAll(/(?:[^\s"'\\]|\\.?|"(?:[^"\\]|\\.?)*"?|'[^']*'?)+|(?<=\s)$/gs);
  return Array.from(words, ([word]) => word.replace(/\\(.)|["']/gs, '$1')).slice(1);
}

function bashLines(
  found: readonly Required<Candidate>[],
  typed: string,
  [, replaced = '', type = '']: readonly string[],
) {
  const kept = typed.length - replaced.replace(/\\(.)|["']/gs, '$1').length;
  const width = Math.max(...found.map(({ value }) => value.length)) - kept;
  const isListed = found.length > 1 && BASH_LISTS.includes(type);
  return found.map(({ value, description }) =>
    isListed && description ? `${value.slice(kept).padEnd(width)}  ${description}` : value.slice(kept),
  );
}

const zshLine = ({ value, description }: Required<Candidate>) =>
  [value, description]
    .filter(Boolean)
    .map((text) => text.replace(/[\\:]/g, '\\$&'))
    .join(':');

export async function complete(program: Command, shell: Shell, given: readonly string[]): Promise<void> {
  const slot = slotOf(program, shell === 'bash' ? bashWords(given[0] ?? '') : given);
  const paths = PATH_KINDS[slot.placeholder ?? ''];
  if (paths) return print(paths);
  const found = [...slot.known, ...(await valuesFor(slot))]
    .filter(({ value }) => value.startsWith(slot.word) && NEEDS_NO_QUOTES.test(value))
    .map(({ value, description = '' }) => ({
      value: slot.lead + value,
      description: clip(plainLine(description), DESCRIPTION_WIDTH),
    }));
  const lines = {
    bash: () => bashLines(found, slot.lead + slot.word, given),
    zsh: () => found.map(zshLine),
    fish: () => found.map(({ value, description }) => `${value}\t${description}`),
  }[shell]();
  print(['words', ...lines].join('\n'));
}
