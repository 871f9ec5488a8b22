// Writes a home of made-up Claude Code (70%) and Codex (30%) sessions. The same arguments give the same bytes.
// The chances and lengths here and in claude.ts give each kind of record its share of published real history.
import { claudeWriter } from './claude.ts';
import { codexWriter } from './codex.ts';
import { currentClaude } from './current-claude.ts';
import { currentCodex } from './current-codex.ts';
import { type Needle, Needles, NEEDLES_EVERY, writeNeedles } from './needles.ts';
import { createRandom, type Random, times } from './random.ts';
import { Recording, type ToolCall, type Writer } from './recording.ts';
import { createText, type Text } from './text.ts';
import { createVocabulary, TERMS, type Vocabulary } from './vocabulary.ts';

const MEAN_BYTES = 475_000;
const HUGE = { every: 2000, bytes: 50e6 };
/** The share of sessions in the record shapes of today's releases, which published history does not have yet. */
const CURRENT_SHARE = 0.2;
const TOOLS = ['read', 'read', 'shell', 'shell', 'shell', 'edit', 'edit'] as const;
const CODEX_TOOLS = [
  ...times(11, () => 'read' as const),
  'shell',
  'shell',
  'shell',
  'shell',
  'edit',
] as const;

interface Draft {
  readonly recording: Pick<Recording, 'random' | 'bytes'>;
  readonly writer: Writer;
  readonly text: Text;
  readonly needles: Needles;
  /** The size to reach. */
  readonly budget: number;
  /** Each call is one of these, at random. */
  readonly tools?: readonly ToolCall['kind'][];
}

function toolCall({ recording, text, needles, tools = TOOLS }: Draft): ToolCall {
  const { int, pick, logNormal } = recording.random;
  const file = text.file();
  const kind = needles.isClosing ? 'shell' : pick(tools);
  if (kind === 'read') return { kind, file, output: needles.plant('tool_output', text.source(file)) };
  if (kind === 'edit')
    return {
      kind,
      file,
      before: text.code(int(60, 400)),
      input: needles.plant('tool_input', text.code(int(80, 1600))),
    };
  const input = needles.plant('tool_input', text.command());
  return { kind, file, input, output: needles.plant('tool_output', text.log(logNormal(2500, 1.3, 30_000))) };
}

function writeTurn(draft: Draft): void {
  const { recording, writer, text, needles, budget } = draft;
  const { chance, logNormal, base64 } = recording.random;
  const hasImage = budget - recording.bytes > 200_000 && chance(0.003);
  const image = hasImage ? base64(logNormal(120_000, 0.7, 900_000)) : undefined;
  writer.user(needles.plant('user', text.prose(logNormal(950, 1.2, 20_000))), image);
  let steps = logNormal(8, 0.9, 60);
  do {
    if (chance(0.6)) writer.think(text.prose(logNormal(450, 0.8, 5000)));
    if (chance(0.35)) writer.say(needles.plant('assistant', text.prose(logNormal(70, 0.8, 3000))));
    writer.tool(toolCall(draft));
  } while (--steps > 0 && recording.bytes < budget);
  writer.say(needles.plant('assistant', text.prose(logNormal(650, 0.7, 15_000))), true);
  writer.endTurn();
}

/** Writes turns until the budget is reached and every needle is planted. */
export function writeTurns(draft: Draft): void {
  do writeTurn(draft);
  while (draft.recording.bytes < draft.budget);
  draft.needles.isClosing = true;
  if (draft.needles.hasPending) writeTurn(draft);
}

function writeSession(
  home: string,
  index: number,
  random: Random,
  { words, projects }: Vocabulary,
  sources: Map<string, string>,
  bytes?: number,
): Needle[] {
  const { int, chance, pick, zipf, logNormal, uuid } = random;
  const id = uuid();
  const agent = chance(0.7) ? 'claude' : 'codex';
  const project = zipf(projects);
  const text = createText(random, words, project, chance(0.05), sources);
  const branch = chance(0.5) ? 'main' : `fix/${pick(TERMS)}`;
  const startedAt = Date.UTC(2026, 0, 1) + int(0, 240 * 86_400) * 1000;
  const recording = new Recording(home, { id, agent, cwd: project.cwd, branch, startedAt }, random);
  const needles = new Needles(random);
  if (index % NEEDLES_EVERY === 0) needles.plan(recording, index);

  const budget = bytes ?? ((index + 1) % HUGE.every === 0 ? HUGE.bytes : logNormal(MEAN_BYTES, 1.5, 40e6));
  const isCurrent = chance(CURRENT_SHARE);
  if (isCurrent) recording.reshape = (agent === 'claude' ? currentClaude : currentCodex)(recording, text);
  const writer =
    agent === 'claude' ? claudeWriter(recording, text, { hasProgress: !isCurrent }) : codexWriter(recording);
  writeTurns({
    recording,
    writer,
    text,
    needles,
    budget,
    tools: agent === 'codex' ? CODEX_TOOLS : undefined,
  });
  recording.close();
  return needles.planned;
}

/** With `bytes`, every session has that size. */
export function generateCorpus(home: string, sessions: number, seed: number, bytes?: number): void {
  const random = createRandom(seed);
  const vocabulary = createVocabulary(random);
  const needles: Needle[] = [];
  const sources = new Map<string, string>();
  for (let index = 0; index < sessions; index++) {
    needles.push(...writeSession(home, index, random, vocabulary, sources, bytes));
  }
  writeNeedles(home, needles);
}
