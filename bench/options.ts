import os from 'node:os';
import path from 'node:path';
import { Command, InvalidArgumentError } from 'commander';

const SECTION_NAMES = [
  'indexing',
  'recall',
  'commands',
  'picker',
  'browser',
  'server',
  'mcp',
  'ranking',
] as const;

export type SectionName = (typeof SECTION_NAMES)[number];

export interface Options {
  readonly sessions: number;
  readonly seed: number;
  readonly runs: number;
  readonly only: readonly SectionName[];
  readonly peers: boolean;
  readonly corpus?: string;
}

const wholeFrom = (least: number) => (text: string) => {
  if (!/^\d+$/.test(text) || Number(text) < least)
    throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  return Number(text);
};

const sectionsIn = (text: string) =>
  text.split(',').map((given) => {
    const name = SECTION_NAMES.find((known) => known === given);
    if (!name) throw new InvalidArgumentError(`The sections are ${SECTION_NAMES.join(', ')}.`);
    return name;
  });

export const parseOptions = (): Options =>
  new Command('npm run bench --')
    .description(
      `Measures Rethread and its peers in scratch homes under ${os.tmpdir()}. See docs/performance.md.`,
    )
    .option('--sessions <count>', 'the size of the corpus', wholeFrom(1), 2000)
    .option('--seed <number>', 'the same seed gives the same corpus', wholeFrom(0), 1)
    .option('--runs <count>', 'of slow work; quick work runs five times as often', wholeFrom(1), 3)
    .option('--only <sections>', 'separated by commas', sectionsIn, [...SECTION_NAMES])
    .option('--no-peers', 'measure Rethread alone')
    .option('--corpus <folder>', 'use the corpus there, after generating it if the folder is new', (folder) =>
      path.resolve(process.env.INIT_CWD ?? '', folder),
    )
    .parse()
    .opts<Options>();
