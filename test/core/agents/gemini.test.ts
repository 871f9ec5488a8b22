import { createHash } from 'node:crypto';
import { expect, it } from 'vitest';
import { gemini } from '../../../src/core/agents/gemini/gemini.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome, uuid } from '../../support/scratch.ts';
import { geminiMessage as message, geminiStore } from '../../support/stores/gemini.ts';

const TURNS = ['Why is checkout slow', 'It lacks an index.', 'Add it', 'Added.'];
const store = geminiStore(1, TURNS);
const [header, ...messages] = store.rows;
const model = { model: 'gemini-demo' };

const readAll = (files) => readStore(gemini, scratchHome(files));
const readWith = (...more) => readAll({ ...store.files, [store.file]: [...store.rows, ...more] })[0];

it('takes the id from the header, the folder from the project and the title from the summary', () => {
  expect(readWith({ $set: { summary: 'Checkout speed' } })).toMatchObject({
    id: store.id,
    title: 'Checkout speed',
    facts: { cwd: '/home/dev/shop', model: 'gemini-demo' },
  });
});

it('shows a reply that was recorded as it progressed once, and counts it once', () => {
  const reply = {
    ...model,
    tokens: { input: 50, cached: 20, output: 5, thoughts: 2 },
    thoughts: [{ subject: 'Plan', description: 'Edit it' }],
  };
  const call = { id: 'c', name: 'replace', args: { file_path: 'a.sql' } };
  const result = [{ functionResponse: { id: 'c', response: { output: 'Changed' } } }];
  const session = readWith(
    message('r', 5, 'gemini', '', reply),
    message('r', 5, 'gemini', '', { ...reply, toolCalls: [call] }),
    message('r', 5, 'gemini', '', {
      ...reply,
      toolCalls: [{ ...call, result, resultDisplay: { fileDiff: '-a\n+b' }, agentId: 'child' }],
    }),
    message('echo', 6, 'user', result),
  );
  expect(session.messages.slice(4).map(({ parts }) => parts)).toMatchObject([
    [
      { type: 'reasoning', text: 'Plan\nEdit it' },
      { type: 'tool', output: 'Changed', diff: '-a\n+b', subagent: 'child' },
    ],
  ]);
  expect(session.tokens).toEqual({ input: 230, output: 27, cacheRead: 20, cacheWrite: 0 });
  expect(session.files).toEqual([{ path: 'a.sql', action: 'edit' }]);
});

it('keeps injected context, attached files and shell commands out of the prompts', () => {
  const image = { inlineData: { mimeType: 'image/png', data: 'QUJD' } };
  const session = readWith(
    message('a', 5, 'user', [{ text: '<session_context>rules</session_context>' }]),
    message('b', 6, 'user', [{ text: 'I ran the following shell command:\n```sh\nls\n```\n\na.sql' }]),
    message('c', 7, 'user', [{ text: 'See @a.sql' }, { text: 'SELECT 1' }, image], {
      displayContent: [{ text: 'See @a.sql' }],
    }),
    message('d', 8, 'gemini', '', {
      ...model,
      toolCalls: [{ id: 't', name: 'write_todos', args: { todos: [{ description: 'Test' }] } }],
    }),
  );
  expect(session.prompts).toEqual([TURNS[0], TURNS[2], 'See @a.sql']);
  expect(
    session.parts
      .slice(4)
      .map(({ type }) => type)
      .join(' '),
  ).toBe('context tool text context image plan');
});

it('leaves rewound turns on another branch', () => {
  const session = readWith({ $rewindTo: 'm2' }, message('n', 9, 'user', 'Cache it'));
  expect(session.prompts).toEqual([TURNS[0], 'Cache it']);
  expect(session.otherMessages.map(({ id }) => id)).toEqual(['m2', 'm3']);
});

const copies = (texts) =>
  texts.map((text, at) => message(`k${at}`, 60, at % 2 ? 'gemini' : 'user', [{ text }]));
const compacted = copies(['We sped it up.', 'Got it. Thanks for the additional context!', ...TURNS.slice(2)]);
const removal = { $patch: { removeIds: ['m0', 'm1', 'm2', 'm3'] } };
const after = [message('p', 61, 'user', 'Ship it'), message('q', 62, 'gemini', 'Shipped.', model)];

it.each([
  ['appended', [...compacted, removal]],
  ['set as a list', [{ $set: { messages: compacted } }]],
])('shows each turn once around a compaction that was %s', (_how, records) => {
  const session = readWith(...records, ...after);
  expect(session.prompts).toEqual([TURNS[0], TURNS[2], 'Ship it']);
  expect(session.replies).toEqual([TURNS[1], TURNS[3], 'Shipped.']);
  expect(session.parts[4]).toEqual({ type: 'notice', kind: 'compaction', text: 'We sped it up.' });
});

it('shows each turn once when the whole context is recorded again under new ids', () => {
  expect(readWith(...copies(TURNS), removal, ...after).prompts).toEqual([TURNS[0], TURNS[2], 'Ship it']);
});

it('keeps a first prompt that a person typed again', () => {
  const again = [message('p', 9, 'user', TURNS[0]), message('q', 10, 'gemini', 'It is not.', model)];
  expect(readWith(...again).prompts).toEqual([TURNS[0], TURNS[2], TURNS[0]]);
});

it('lists a migrated session once, as its newest generation', () => {
  const hash = createHash('sha256').update('/home/dev/shop').digest('hex');
  const old = store.file.slice(0, -1);
  const document = { ...header, messages: messages.slice(0, 2) };
  const inHashFolder = { [old.replace(store.project, `.gemini/tmp/${hash}`)]: document };
  expect(readAll({ ...store.files, [old]: document, ...inHashFolder })).toMatchObject([{ messageCount: 4 }]);
  expect(
    readAll({ ...inHashFolder, '.gemini/projects.json': { projects: { '/home/dev/shop': 'shop' } } }),
  ).toMatchObject([{ id: store.id, messageCount: 2, facts: { cwd: '/home/dev/shop' } }]);
});

it('finds the parents of subagents and forks', () => {
  const imported = message('i', 0, 'info', `Imported session from /home/dev/${store.file}`);
  const sessions = readAll({
    ...store.files,
    [`${store.project}/chats/${store.id}/${uuid(2)}.jsonl`]: [
      { ...header, sessionId: uuid(2), kind: 'subagent' },
      messages[2],
      { $set: { summary: 'Its answer' } },
    ],
    [`${store.project}/chats/session-1772445600000-00000000.jsonl`]: [
      { ...header, sessionId: uuid(3) },
      imported,
      ...messages,
    ],
  });
  const byId = (n) => sessions.find(({ id }) => id === uuid(n));
  expect(byId(2)).toMatchObject({ title: TURNS[2], facts: { parent: store.id, relation: 'subagent' } });
  expect(byId(3).facts).toMatchObject({ parent: store.id, relation: 'fork' });
});

it('keeps large outputs and plans with their session', () => {
  const spilled = `${store.project}/tool-outputs/session-${store.id}/shell_1.txt`;
  const plan = `${store.project}/${store.id}/plans/plan.md`;
  const toolCalls = [{ id: 'c', name: 'shell', resultDisplay: `For full output see: /old/${spilled}\n…` }];
  const rows = [...store.rows, message('r', 5, 'gemini', '', { ...model, toolCalls })];
  const [session] = readAll({ ...store.files, [store.file]: rows, [spilled]: 'all', [plan]: 'steps' });
  const inStore = (file) => file.slice('.gemini/'.length);
  expect(session.outputFiles).toEqual([inStore(spilled)]);
  expect(session.sideFiles).toEqual([`${store.project}/.project_root`, plan, spilled].map(inStore));
});

it('honours GEMINI_CLI_HOME, and a profile that names the store or the folder above it', () => {
  const elsewhere = scratchHome(store.files);
  for (const folder of [elsewhere, `${elsewhere}/.gemini`])
    expect(readStore(gemini, scratchHome(), gemini.homeEnv(folder))).toHaveLength(1);
});

it('resumes by id, but not a subagent or a session of an unknown folder', () => {
  const resume = (facts) => gemini.resume({ id: 'x', format: 'chats', facts });
  expect(resume({ cwd: '/shop' })).toEqual(['--resume', 'x']);
  expect(resume({ cwd: '/shop', relation: 'subagent' }).refused).toMatch(/subagent/);
  expect(resume({}).refused).toMatch(/folder/);
});
