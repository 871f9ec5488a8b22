// The corpus's kind of session, in no agent's shape.
import { callOf } from '../../src/apps/demo/formats.ts';
import type { Turn } from '../../src/apps/demo/script.ts';
import { writeTurns } from '../corpus/generate.ts';
import { Needles } from '../corpus/needles.ts';
import { createRandom } from '../corpus/random.ts';
import type { ToolCall, Writer } from '../corpus/recording.ts';
import { createText } from '../corpus/text.ts';
import { createVocabulary, type Vocabulary } from '../corpus/vocabulary.ts';

export interface MadeSession {
  readonly number: number;
  readonly cwd: string;
  readonly startedAt: number;
  readonly turns: readonly Turn[];
}

/** In bytes of text. */
type Size = number | { readonly mean: number };

const SESSIONS_PER_SEED = 100_003;

function turnOf(call: ToolCall): Turn {
  if (call.kind === 'read') return { read: call.file, output: call.output };
  if (call.kind === 'shell') return { run: call.input, output: call.output };
  const lines = `${call.before.replace(/^/gm, '-')}\n${call.input.replace(/^/gm, '+')}`.split('\n');
  return { edit: call.file, line: 1, lines };
}

/** A word in the first prompt of that session, and in no other. */
export const wordOf = (number: number): string =>
  `zq${String(number).replace(/\d/g, (digit) => `${'bcdfghjklm'[Number(digit)]}a`)}x`;

/** Each has a random stream of its own, so that one can be made again alone. */
function makeSession(
  { words, projects }: Vocabulary,
  seed: number,
  number: number,
  bytes: Size,
): MadeSession {
  const random = createRandom(seed * SESSIONS_PER_SEED + number);
  const project = random.zipf(projects);
  const turns: Turn[] = [];
  const recording = { random, bytes: 0 };
  function add(turn: Turn): void {
    turns.push(turn);
    recording.bytes += Object.values(turn).join().length;
  }
  const writer: Writer = {
    user: (text) => add({ ask: turns.length === 0 ? `${wordOf(number)} ${text}` : text }),
    think: (think) => add({ think }),
    say: (say) => add({ say }),
    tool: (call) => add(turnOf(call)),
    endTurn() {},
  };
  const budget = typeof bytes === 'number' ? bytes : random.logNormal(bytes.mean, 1.5, bytes.mean * 40);
  const text = createText(random, words, project, random.chance(0.05));
  writeTurns({ recording, writer, text, needles: new Needles(random), budget });
  return { number, cwd: project.cwd, startedAt: Date.UTC(2026, 0, 1) + number * 3_600_000, turns };
}

export function sessionMaker(seed: number): (number: number, size: Size) => MadeSession {
  const vocabulary = createVocabulary(createRandom(seed));
  return (number, size) => makeSession(vocabulary, seed, number, size);
}

interface Call {
  readonly id: string;
  readonly name: string;
  readonly input: object;
  readonly output: string;
}

/** How a format records each kind of turn. `at` is the turn's place. */
interface Shapes<Record> {
  ask(text: string, at: number): Record | Record[];
  say(text: string, at: number): Record | Record[];
  think(text: string, at: number): Record | Record[];
  call(call: Call, at: number): Record | Record[];
}

export const recordsOf = <Record>({ number, cwd, turns }: MadeSession, shapes: Shapes<Record>): Record[] =>
  turns.flatMap((turn, at) => {
    if ('ask' in turn) return shapes.ask(turn.ask, at);
    if ('say' in turn) return shapes.say(turn.say, at);
    if ('think' in turn) return shapes.think(turn.think, at);
    if ('plan' in turn) return [];
    const { name = '', input, output } = callOf(turn, cwd, ['bash', 'read', 'edit']);
    return shapes.call({ id: `call_${number}_${at}`, name, input, output }, at);
  });
