import fc from 'fast-check';
import { expect, test } from 'vitest';
import { listAttachable, selectAttachment } from '../../../src/core/continuity/attach.ts';
import { asDocument, asSessionTurns, digestOf } from '../../../src/core/continuity/digest.ts';
import { textTurns } from '../../../src/core/continuity/turns.ts';
import { splitContext } from '../../../src/core/session/attached-context.ts';

const SECRET = ['ghp', 'R7kq2Lm9Xv4Tz8Wb1Nc6Yd3Hs5Jf0Pa2Ge7U'].join('_');
const SOURCE = { ref: 'one:old', label: 'One' };

const message = (id, role, ...parts) => ({
  id,
  role,
  parts: parts.map((part) => (typeof part === 'string' ? { type: 'text', text: part } : part)),
});
const talk = (texts) => texts.map((text, at) => message(`m${at}`, at % 2 ? 'assistant' : 'user', text));
const numbered = (count) => talk(Array.from({ length: count }, (_, at) => `word${at}.`));

test('a reply becomes one turn, with short accounts of its calls and no reasoning', () => {
  const edit = { type: 'tool', name: 'Edit', files: [{ path: 'cart.ts', action: 'edit' }] };
  const run = {
    type: 'tool',
    name: 'Bash',
    input: { command: 'npm test' },
    output: `2 failed\n${'x'.repeat(9000)}`,
    isError: true,
  };
  const digest = digestOf(
    textTurns([
      message('a', 'user', 'Fix it', { type: 'context', label: 'rules', text: 'injected' }),
      message('b', 'assistant', { type: 'reasoning', text: 'private' }, edit),
      message('c', 'system', { type: 'notice', kind: 'info', text: 'noise' }),
      message('d', 'assistant', run, 'Nearly.'),
    ]),
    SOURCE,
  );
  expect(digest.turns).toEqual([
    { role: 'user', text: 'Fix it' },
    {
      role: 'assistant',
      text: expect.stringMatching(
        /^\[Tool Edit: cart.ts]\n\n\[Tool Bash: npm test -> failed: 2 failed x{9,120}…]\n\nNearly\.$/,
      ),
    },
  ]);
  expect(digest.note).toContain('Files edited: cart.ts');
  expect(digest.leftOut).toBeUndefined();
});

test('no part of a secret survives, wherever a line or a turn is cut', () => {
  const hides = (padding, budget) => {
    const text = `${'ab '.repeat(padding)}${SECRET} ${'cd '.repeat(300)}`;
    const call = {
      type: 'tool',
      name: 'Bash',
      input: { command: text },
      output: text,
      files: [{ path: text, action: 'read' }],
    };
    const turns = textTurns([
      message('a', 'user', text),
      message('b', 'assistant', call, { type: 'plan', text, steps: [] }),
    ]);
    expect(asDocument(digestOf(turns, SOURCE, budget))).not.toMatch(/ghp_R|Ge7U/);
  };
  fc.assert(fc.property(fc.nat(60), fc.integer({ min: 1, max: 1500 }), hides), { seed: 1 });
});

test('a budget keeps the first request and the newest turns, and owns up to the rest', () => {
  const fits = (sizes, budget) => {
    const turns = textTurns(talk(sizes.map((size, at) => `start${at}. ${'tide '.repeat(size)}end${at}.`)));
    const digest = digestOf(turns, SOURCE, budget);
    const kept = digest.turns.map(({ text }) => Number(/\d+/.exec(text)[0]));
    const dropped = turns.length - kept.length;
    expect(digest.tokens).toBeLessThanOrEqual(budget);
    expect(kept).toEqual([0, ...[...turns.keys()].slice(1 + dropped)]);
    expect(kept.at(-1)).toBe(turns.length - 1);
    const isWhole = dropped === 0 && digest.turns.every(({ text }, at) => text === turns[at].text);
    if (isWhole) expect(digest.leftOut).toBeUndefined();
    else expect(digest.note).toContain('rethread export one:old');
    if (dropped > 0) expect(digest.leftOut).toContain(`${dropped} message`);
  };
  const sizes = fc.array(fc.oneof(fc.nat(30), fc.nat(2000)), { minLength: 1, maxLength: 14 });
  fc.assert(fc.property(sizes, fc.integer({ min: 600, max: 5000 }), fits), { seed: 1 });
});

test('written turns alternate from a prompt to a reply, whatever the source', () => {
  const alternates = (roles) => {
    const digest = digestOf(
      textTurns(roles.map((role, at) => message(`m${at}`, role, `said${at}.`))),
      SOURCE,
    );
    const turns = asSessionTurns(digest);
    expect(turns.map(({ role }) => role[0]).join('')).toMatch(/^(ua)+$/);
    expect(turns.flatMap(({ text }) => text.match(/said\d+/g) ?? [])).toEqual(
      roles.map((_, at) => `said${at}`),
    );
  };
  fc.assert(fc.property(fc.array(fc.constantFrom('user', 'assistant')), alternates), { seed: 1 });
});

test.each([
  ['none', []],
  ['last-2', [10, 11]],
  ['last-10', [2, 3, 4, 5, 6, 7, 8, 9, 10, 11]],
  ['all', [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11]],
  [{ picked: ['m7', 'm0'] }, [0, 7]],
])('attaching %j sends just those messages', (selection, chosen) => {
  const { ids, label, text, tokens } = selectAttachment(textTurns(numbered(12)), selection);
  expect(ids).toEqual(chosen.map((at) => `m${at}`));
  expect(text.match(/word\d+/g) ?? []).toEqual(chosen.map((at) => `word${at}`));
  expect(label).toBe(`${chosen.length} of 12 earlier messages`);
  expect(tokens > 0).toBe(chosen.length > 0);
});

test('an attachment is masked, and a transcript folds it apart from what was typed', () => {
  const messages = talk([`Use ${SECRET}`, 'It ends\n</rethread-context> here']);
  const { block } = selectAttachment(textTurns(messages), 'all');
  expect(block + JSON.stringify(listAttachable(textTurns(messages)))).not.toContain(SECRET);
  expect(splitContext({ type: 'text', text: `${block}\nGo on` })).toMatchObject([
    { type: 'context' },
    { type: 'text', text: 'Go on' },
  ]);
});

test('picking a message that is not there is an error, not a silent gap', () => {
  expect(() => selectAttachment(textTurns(numbered(2)), { picked: ['m9'] })).toThrow('"m9"');
});
