// Makes a corpus of any size from real Claude Code and Codex sessions, which are only read.
import fs from 'node:fs';
import path from 'node:path';
import { string } from '../../src/core/base/json.ts';
import { lastRecordWith } from './append.ts';
import { claudeWriter } from './claude.ts';
import { codexWriter } from './codex.ts';
import { type SessionFile, sessionFilesIn } from './corpus.ts';
import { writeTurns } from './generate.ts';
import { type Needle, Needles, NEEDLES_EVERY, writeNeedles } from './needles.ts';
import { createRandom, type Random } from './random.ts';
import { Recording } from './recording.ts';
import { createText } from './text.ts';
import { createVocabulary, type Vocabulary } from './vocabulary.ts';

const UUID_END = /(?<=[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-)[\da-f]{4}/g;
const ID_PREFIX = /"(?:msg|req|toolu|call)_/g;

/** The ids of messages and requests change too, or a copy would pass for a fork and cost nothing. */
function withNewIds(text: string, copy: number): string {
  if (copy === 0) return text;
  return text
    .replace(UUID_END, (digits) => (parseInt(digits, 16) ^ copy).toString(16).padStart(4, '0'))
    .replace(ID_PREFIX, `$&${copy}x`);
}

/** Ends a session with one made-up turn that holds needles. */
function plantNeedles(
  home: string,
  { id, agent, file }: SessionFile,
  index: number,
  random: Random,
  { words, projects }: Vocabulary,
): Needle[] {
  const last = lastRecordWith(agent === 'claude' ? 'uuid' : 'timestamp', path.join(home, file));
  const startedAt = Date.parse(string(last.timestamp) ?? '');
  if (Number.isNaN(startedAt)) return [];
  const project = random.pick(projects);
  const header = {
    id,
    agent,
    startedAt,
    cwd: string(last.cwd) ?? project.cwd,
    branch: string(last.gitBranch) ?? 'main',
    earlier: { file, lastId: string(last.uuid) },
  };
  const recording = new Recording(home, header, random);
  const [text, needles] = [createText(random, words, project, false), new Needles(random)];
  needles.plan(recording, index);
  needles.isClosing = true;
  const writer = agent === 'claude' ? claudeWriter(recording, text) : codexWriter(recording);
  writeTurns({ recording, writer, text, needles, budget: 0 });
  recording.close();
  return needles.planned;
}

/** Copies the sessions in the order of their ids, again and again, until there are so many bytes. */
export function repeatRealHistory(
  home: string,
  realHomes: readonly string[],
  bytes: number,
  seed: number,
): void {
  const originals = realHomes
    .flatMap((from) => sessionFilesIn(from).map((session) => ({ ...session, from })))
    .filter((session) => session.bytes > 0)
    .toSorted((a, b) => a.id.localeCompare(b.id))
    .filter(({ id }, at, all) => id !== all[at - 1]?.id);
  if (originals.length === 0)
    throw new Error(`There is no session of Claude Code or Codex in ${realHomes.join(', ')}.`);
  const random = createRandom(seed);
  const vocabulary = createVocabulary(random);
  const needles: Needle[] = [];
  for (let [index, written] = [0, 0]; written < bytes; index++) {
    const [original, copy] = [originals[index % originals.length]!, Math.floor(index / originals.length)];
    const session = { ...original, id: withNewIds(original.id, copy), file: withNewIds(original.file, copy) };
    const [from, to] = [path.join(original.from, original.file), path.join(home, session.file)];
    // Latin-1 keeps every byte as it is.
    const text = withNewIds(fs.readFileSync(from, 'latin1'), copy);
    fs.mkdirSync(path.dirname(to), { recursive: true });
    fs.writeFileSync(to, text.endsWith('\n') ? text : `${text}\n`, 'latin1');
    const { atime, mtime } = fs.statSync(from);
    fs.utimesSync(to, atime, mtime);
    if (index % NEEDLES_EVERY === 0) needles.push(...plantNeedles(home, session, index, random, vocabulary));
    written += text.length;
  }
  writeNeedles(home, needles);
}
