import { randomInt } from 'node:crypto';
import os from 'node:os';
import path from 'node:path';
import { Command, InvalidArgumentError } from 'commander';

const USUAL_SECTIONS = [
  'indexing',
  'recall',
  'queries',
  'commands',
  'picker',
  'browser',
  'server',
  'mcp',
  'features',
  'ranking',
] as const;
const SLOW_SECTIONS = [
  'every-command',
  'workbench',
  'whole-history',
  'large-file',
  'large-database',
  'readers',
  'scale',
  'features-generated',
  'features-scale',
  'while-indexing',
  'sync',
  'sync-scale',
] as const;
const SECTION_NAMES = [...USUAL_SECTIONS, ...SLOW_SECTIONS];

export type SectionName = (typeof SECTION_NAMES)[number];

export const isSlow = (name: SectionName): boolean => SLOW_SECTIONS.some((slow) => slow === name);

export interface Options {
  readonly sessions: number;
  readonly seed: number;
  readonly runs: number;
  readonly only: readonly SectionName[];
  readonly peers: boolean;
  /** In seconds. */
  readonly peerLimit: number;
  readonly format?: string;
  readonly corpus?: string;
  readonly scaleCorpus?: string;
  readonly inputs?: string;
  readonly home?: readonly string[];
  /** In MB. */
  readonly size: number;
  readonly prepare?: boolean;
  readonly queries?: string;
}

const wholeFrom = (least: number) => (text: string) => {
  if (!/^\d+$/.test(text) || Number(text) < least)
    throw new InvalidArgumentError(`Give a whole number from ${least}.`);
  return Number(text);
};

const seedIn = (text: string) => (text === 'random' ? randomInt(1e6) : wholeFrom(0)(text));

const sectionsIn = (text: string) =>
  text.split(',').flatMap((given): readonly SectionName[] => {
    if (given === 'all') return SECTION_NAMES;
    if (given === 'usual') return USUAL_SECTIONS;
    const name = SECTION_NAMES.find((known) => known === given);
    if (!name) throw new InvalidArgumentError(`Give all, usual, or some of ${SECTION_NAMES.join(', ')}.`);
    return [name];
  });

const folderIn = (text: string) => path.resolve(process.env.INIT_CWD ?? '', text);

export const parseOptions = (): Options =>
  new Command('npm run bench --')
    .description(
      `Measures Rethread and its peers in scratch homes under ${os.tmpdir()}. See docs/performance.md.`,
    )
    .option('--sessions <count>', 'of the generated corpus; the other inputs follow it', wholeFrom(1), 2000)
    .option('--seed <number>', 'or "random"; the same seed gives the same inputs', seedIn, 1)
    .option('--runs <count>', 'of slow work; quick work runs five times as often', wholeFrom(1), 3)
    .option('--only <sections>', `with commas; also all, or ${SLOW_SECTIONS.join(', ')}`, sectionsIn, [
      ...USUAL_SECTIONS,
    ])
    .option('--format <text>', 'in the readers section, only the formats with this in their name')
    .option('--no-peers', 'measure Rethread alone')
    .option('--peer-limit <seconds>', "stop a peer's first indexing after this long", wholeFrom(1), 300)
    .option('--inputs <folder>', 'keep what is generated there, and use it again', folderIn)
    .option('--corpus <folder>', 'use the corpus there, after generating it if the folder is new', folderIn)
    .option('--scale-corpus <folder>', 'the same for the one of ten times the size', folderIn)
    .option(
      '--home <folder>',
      'a home folder with real sessions, for the usual sections; may be given several times',
      (text, earlier?: string[]) => [...(earlier ?? []), folderIn(text)],
    )
    .option('--size <megabytes>', 'repeat those sessions under new ids to this size', wholeFrom(1), 820)
    .option('--prepare', 'only install the peers and make the corpora; for use with --inputs')
    .option(
      '--queries <file>',
      'for the ranking section, labelled queries on the first home, as JSON',
      folderIn,
    )
    .parse()
    .opts<Options>();
