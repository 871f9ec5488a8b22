import fc from 'fast-check';
import { expect, test } from 'vitest';
import { asDocument, asSessionTurns, digestOf } from '../../../src/core/continuity/handoff/digest.ts';
import { readMaterial } from '../../../src/core/continuity/handoff/material.ts';
import { stateOf } from '../../../src/core/continuity/handoff/state.ts';
import { splitContext } from '../../../src/core/session/attached-context.ts';
import { estimateTokens } from '../../../src/core/session/tokens.ts';
import { editCall, message, notice, shellCall } from '../../support/messages.ts';

const SECRET = ['ghp', 'R7kq2Lm9Xv4Tz8Wb1Nc6Yd3Hs5Jf0Pa2Ge7U'].join('_');

const user = (...parts) => ['user', ...parts];
const agent = (...parts) => ['assistant', ...parts];
const system = (...parts) => ['system', ...parts];

function outlined(said, onRead = (_count) => {}) {
  const messages = said.map(([role, ...parts], at) => message(`m${at}`, role, ...parts));
  const items = messages.map(({ id, role, parts }) => ({
    id,
    isPrompt: role === 'user',
    isCompaction: parts.some(({ kind }) => kind === 'compaction'),
  }));
  const slice = (start, end) => (onRead(end - start), messages.slice(start, end));
  return { length: messages.length, items, slice };
}

function digest(said, budget = 40_000) {
  const material = readMaterial(outlined(said), budget);
  return digestOf(material, { ref: 'one:old', label: 'One', state: stateOf(material, {}) }, budget);
}

const tasks = (...statuses) => ({
  type: 'plan',
  text: 'as a list',
  steps: statuses.map((status, at) => ({ status, text: `step ${at}` })),
});
const FAILING = `${'ok one more test\n'.repeat(2000)}FAIL rounds\n${'at frame\n'.repeat(900)}expected: 50, actual: 10`;

test('what was typed within the last turn adds to its request', () => {
  const messages = outlined([
    user('/fix checkout rounds down'),
    agent(shellCall('npm test', '1 failed', true)),
    user('never force push'),
    agent('Understood.'),
  ]);
  messages.items[2].isInterjection = true;
  expect(stateOf(readMaterial(messages, 1000), {}).slice(1)).toMatchObject([
    { label: 'Last request', text: '/fix checkout rounds down' },
    { label: 'Added while the agent worked', text: 'never force push' },
    { label: 'Last failure', text: 'npm test (message 2; nothing was edited after it)' },
  ]);
});

test('the state says why it stopped, what is to do and how the last failure ends', () => {
  const made = digest([
    user('Fix rounding', { type: 'image' }, { type: 'context', label: 'notes/cart.md', text: 'attached' }),
    agent({ type: 'reasoning', text: 'private' }, tasks('pending', 'pending'), editCall('cart.ts')),
    agent(tasks('completed', 'in_progress'), shellCall('npm test', FAILING, true)),
    system(notice('error', 'You have hit your usage limit.')),
  ]);
  expect(made.state).toMatch(/^Stopped: The work was cut off by a usage limit: "You have hit/);
  expect(made.state).toMatch(
    /Last failure: npm test \(message 3;[^]*FAIL rounds[^]*expected: 50, actual: 10\nFiles changed: cart.ts/,
  );
  expect(asDocument(made).match(/\[.*\] step \d/g)).toEqual(['[done] step 0', '[in progress] step 1']);
  expect(asDocument(made)).not.toContain('private');
  expect(made.note).toContain('Not carried: 1 image and attached files (notes/cart.md).');
  expect(made.note).toContain('rethread read one:old');
});

const reads = (count, name) =>
  Array.from({ length: count }, (_, at) =>
    agent(shellCall(`${name} ${at}`, `${name}-out ${'tide '.repeat(300)}`)),
  );

test('in a long session the newest calls keep their output, earlier runs are a line, and the last summary is carried', () => {
  const summary = (name) => system(notice('compaction', `${name} summary. ${'So far. '.repeat(20)}`));
  const text = asDocument(
    digest(
      [
        user('One'),
        ...reads(30, 'old'),
        agent('Did one.'),
        summary('First'),
        summary('Second'),
        user('Two'),
        ...reads(30, 'new'),
      ],
      6000,
    ),
  );
  expect(text).toContain('[Tools: Bash ×30 (…, old 27, old 28, old 29)]\n\nDid one.');
  expect(text).toContain('[Tool Bash: new 29 -> new-out tide');
  expect(['old-out', 'First summary', 'Second summary'].map((part) => text.includes(part))).toEqual([
    false,
    false,
    true,
  ]);
});

test('a summary outlasts a second handoff', () => {
  const first = digest([user('One'), system(notice('compaction', 'So far. '.repeat(20))), agent('Did one.')]);
  const again = asSessionTurns(first).map(({ role, text }) => [
    role,
    ...splitContext({ type: 'text', text }),
  ]);
  expect(digest(again).summary).toBe(first.summary);
});

test('no part of a secret survives, wherever a text is cut', () => {
  const hides = (padding, budget) => {
    const text = `${'ab '.repeat(padding)}${SECRET} ${'cd '.repeat(300)}${SECRET}${' ef'.repeat(padding)}`;
    const calls = [
      editCall(text),
      shellCall(text, text, true),
      { type: 'plan', text, steps: [{ text, status: 'pending' }] },
    ];
    const said = [
      user(text),
      agent(text, ...calls),
      system(notice('compaction', text)),
      user(text),
      agent(...calls),
      system(notice('error', text)),
    ];
    expect(asDocument(digest(said, budget))).not.toMatch(/ghp_R|Ge7U/);
  };
  fc.assert(fc.property(fc.nat(120), fc.integer({ min: 1, max: 6000 }), hides), { seed: 1, numRuns: 60 });
});

test('a handoff keeps to its budget, loses no prompt while they fit, and owns up to what it leaves out', () => {
  const fits = (sizes, budget) => {
    const texts = sizes.map((size, at) => `start${at}. ${'tide '.repeat(size)}end${at}.`);
    const made = digest(
      texts.map((text, at) => (at % 2 ? agent(text) : user(text))),
      budget,
    );
    const sent = asSessionTurns(made)
      .map(({ text }) => text)
      .join('\n');
    const prompts = texts.filter((_, at) => at % 2 === 0);
    expect(estimateTokens(sent)).toBeLessThanOrEqual(budget);
    if (estimateTokens(prompts.join(' ')) + 400 <= budget)
      expect(prompts.filter((text) => !sent.includes(text))).toEqual([]);
    const dropped = made.dropped.flatMap(([first, last]) => [...texts.keys()].slice(first, last + 1));
    expect(dropped).toEqual([...texts.keys()].filter((at) => !sent.includes(`end${at}.`)));
    if (dropped.length > 0) expect(made.leftOut).toContain(`${dropped.length} message`);
    expect(dropped).not.toContain(0);
  };
  const sizes = fc.array(fc.oneof(fc.nat(30), fc.nat(2000)), { minLength: 1, maxLength: 14 });
  fc.assert(fc.property(sizes, fc.integer({ min: 600, max: 5000 }), fits), { seed: 1 });
});

test('written turns alternate from a prompt to a reply, whatever the source', () => {
  const alternates = (roles) => {
    const turns = asSessionTurns(digest(roles.map((role, at) => [role, `said${at}.`])));
    const told = turns
      .flatMap(({ text }) => splitContext({ type: 'text', text }))
      .filter(({ type }) => type === 'text');
    expect(turns.map(({ role }) => role[0]).join('')).toMatch(/^(ua)+$/);
    expect(JSON.stringify(told).match(/said\d+/g) ?? []).toEqual(roles.map((_, at) => `said${at}`));
  };
  fc.assert(fc.property(fc.array(fc.constantFrom('user', 'assistant')), alternates), { seed: 1 });
});

test('of a very long session only the prompts and the end are read', () => {
  const said = Array.from({ length: 50_000 }, (_, at) => (at % 1000 ? agent('On.') : user(`Ask ${at}`)));
  let read = 0;
  const { prompts } = readMaterial(
    outlined(said, (count) => void (read += count)),
    40_000,
  );
  expect([prompts.length, read < 5000]).toEqual([50, true]);
});

test('a last request of one word comes with what it refers to', () => {
  const { state } = digest([
    user('Find out why the checkout rounds totals down'),
    agent('Shall I mend it?'),
    user('yes'),
  ]);
  expect(state).toMatch(/Last request: "yes", after "Find out why[^]*had just said: Shall I mend it\?/);
});
