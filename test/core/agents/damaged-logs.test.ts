import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { findAgent } from '../../../src/core/agents/agents.ts';
import { readStore } from '../../support/read-store.ts';
import { jsonLines, scratchHome } from '../../support/scratch.ts';
import { copilotStore } from '../../support/stores/copilot.ts';
import { geminiStore } from '../../support/stores/gemini.ts';
import { piStore } from '../../support/stores/pi.ts';
import { qwenStore } from '../../support/stores/qwen.ts';

const TURNS = ['Why is\u2028checkout slow', 'It lacks an index.', 'Add it \ud83d', 'Added.'];
const STORES = { copilot: copilotStore, gemini: geminiStore, pi: piStore, qwen: qwenStore };

describe.each(Object.entries(STORES))('a log of %s', (name, build) => {
  const store = build(1, TURNS);
  const whole = { id: store.id, prompts: [TURNS[0], TURNS[2]], replies: [TURNS[1], TURNS[3]] };
  const read = (content) =>
    readStore(findAgent(name), scratchHome({ ...store.files, [store.file]: content }));

  it('loses nothing to junk, torn records, padding or Windows line ends', () => {
    const junk = fc.constantFrom(
      'null\n',
      '[]\n',
      'not json\n',
      '{"type":"future","message":7}\n',
      '{"torn":"rec',
    );
    const insertions = fc.array(fc.tuple(fc.nat(store.rows.length), junk), { maxLength: 4 });
    const property = fc.property(insertions, fc.boolean(), (inserted, isResaved) => {
      const lines = store.rows.map((row) => jsonLines([row]));
      for (const [at, text] of inserted) lines.splice(at, 0, text);
      const text = lines.join('');
      const content = isResaved ? `\ufeff${text.replaceAll('\n', '\r\n')}` : text + '\0'.repeat(500);
      expect(read(content)).toMatchObject([whole]);
    });
    fc.assert(property, { seed: 1, numRuns: 25 });
  });

  it('keeps the other turns when a record is missing', () => {
    const [{ prompts, replies }] = read(store.rows.toSpliced(-3, 1));
    expect({ prompts, replies }).toEqual({ prompts: whole.prompts, replies: [TURNS[3]] });
  });

  it('has no message when it is empty', () => {
    expect(read('')).toMatchObject([{ messageCount: 0 }]);
  });

  it('keeps folders with similar names apart', () => {
    const folders = ['/home/dev/a_b', '/home/dev/a.b'];
    const files = folders.flatMap((cwd, at) => Object.entries(build(at, TURNS, { cwd }).files));
    const sessions = readStore(findAgent(name), scratchHome(Object.fromEntries(files)));
    expect(new Set(sessions.map(({ facts }) => facts.cwd))).toEqual(new Set(folders));
  });
});
