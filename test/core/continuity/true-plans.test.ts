import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { AGENTS } from '../../../src/core/agents/agents.ts';
import { defaultModel } from '../../../src/core/agents/opencode/default-model.ts';
import { lastingArguments } from '../../../src/core/continuity/arguments.ts';
import { carryOut } from '../../../src/core/continuity/carry-out.ts';
import { planFor } from '../../../src/core/continuity/planning.ts';
import { cliIn } from '../../support/cli.ts';
import { historyOf, saidIn } from '../../support/history.ts';
import { jsonLines, scratchFolder, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { codexItem, codexRow, codexStore } from '../../support/stores/codex.ts';
import { copilotStore } from '../../support/stores/copilot.ts';
import { geminiStore } from '../../support/stores/gemini.ts';
import { piStore } from '../../support/stores/pi.ts';

const TALK = ['First?', 'One.', 'Second?', 'Two.'];
const STORES = {
  claude: claudeStore,
  codex: codexStore,
  gemini: geminiStore,
  copilot: copilotStore,
  pi: piStore,
};

const plan = (history, intent) => planFor(history, { open: 'none', ...intent });
const act = (history, intent) => carryOut(history, plan(history, intent));
const read = (home, file) => fs.readFileSync(path.join(home, file), 'utf8');

/** The history of a home with `own`, into which another home's `arriving` was imported. */
async function afterImport(own, arriving) {
  const [here, there] = [await historyOf([own]), await historyOf([arriving])];
  const file = path.join(there.home, 'back.json');
  cliIn(there.home).run('export', arriving.id, '--full', '--output', file);
  cliIn(here.home).json('import', file);
  return here;
}

test.each(Object.keys(STORES))(
  '%s: turns from another machine reach the agent in a linked copy',
  async (agent) => {
    const own = STORES[agent](1, TALK.slice(0, 2));
    const { home, history } = await afterImport(own, STORES[agent](1, TALK));
    const resume = { action: 'resume', ref: own.id };
    expect(plan(history, resume)).toMatchObject({
      continuity: 'copied',
      reason: expect.stringContaining('lacks 2 messages'),
      obstacle: null,
    });
    const { ref } = await act(history, resume);
    expect(history.session(ref)).toMatchObject({ parent: `${agent}:${own.id}`, sourceGone: false });
    expect(saidIn(history, ref)).toEqual(TALK);
    expect(read(home, own.file)).toBe(jsonLines(own.rows));
    expect(plan(history, resume)).toMatchObject({
      continuity: 'native',
      ref,
      warnings: [{ kind: 'behind' }],
    });
  },
);

test('a history that parted is not resumed as the other one under its id', async () => {
  const own = claudeStore(1, TALK);
  const { history } = await afterImport(own, claudeStore(1, TALK.with(2, 'Otherwise?')));
  const plans = history
    .list()
    .map(({ ref }) => [saidIn(history, ref)[2], plan(history, { action: 'resume', ref }).continuity]);
  expect(Object.fromEntries(plans)).toEqual({ 'Second?': 'native', 'Otherwise?': 'copied' });
});

test("of two files with one id, the one in the folder's own project counts", async () => {
  const [short, long] = [claudeStore(1, TALK.slice(0, 2)), claudeStore(1, TALK)];
  const { history } = await historyOf([short], { [`.claude/projects/-box/${long.id}.jsonl`]: long.rows });
  expect(plan(history, { action: 'resume', ref: long.ref }).continuity).toBe('copied');
});

const DAMAGE = {
  'filled with zeros': (bytes) => Buffer.alloc(bytes.length),
  emptied: () => '',
  'an older copy': () => jsonLines(claudeStore(1, TALK.slice(0, 2)).rows),
};

test.each(Object.keys(DAMAGE))(
  'a file that is %s since the last refresh is not resumed or forked',
  async (damage) => {
    const store = claudeStore(1, [...TALK, 'Unanswered?']);
    const { home, history } = await historyOf([store]);
    fs.writeFileSync(path.join(home, store.file), DAMAGE[damage](read(home, store.file)));
    for (const action of ['resume', 'fork', 'put-back'])
      expect(plan(history, { action, ref: store.ref, open: 'terminal' }).steps).toMatchObject([
        { kind: 'copy-records' },
      ]);
    const { ref } = await act(history, { action: 'resume', ref: store.ref });
    expect(saidIn(history, ref)).toEqual([...TALK, 'Unanswered?']);
  },
);

test('a file that has only grown since the last refresh is resumed', async () => {
  const store = claudeStore(1, TALK.slice(0, 2));
  const { home, history } = await historyOf([store]);
  writeFiles(home, claudeStore(1, TALK).files);
  expect(plan(history, { action: 'resume', ref: store.ref }).continuity).toBe('native');
});

test.each([
  ['claude', '-p|Fix it|--output-format|json|--model|opus', '--model|opus'],
  ['claude', '--dangerously-skip-permissions|continue', '--dangerously-skip-permissions'],
  ['claude', '--add-dir|a|my b|--model=opus|- Fix it', '--add-dir|a|my b|--model=opus'],
  ['claude', '--append-system-prompt|Be brief|--|--Fix it', '--append-system-prompt|Be brief'],
  ['codex', '-p|work|-i|shot.png|--search|Fix it', '-p|work|--search'],
  ['codex', '-mgpt|Fix it', '-mgpt'],
  ['gemini', '-yp|Fix it', ''],
  ['gemini', '--prompt-interactive=Fix it|-y', '-y'],
  ['qwen', '-i|Fix it|-m|coder', '-m|coder'],
  ['copilot', '-i|Fix it|--yolo', '--yolo'],
  ['opencode', '--prompt|Fix it|-m|a/b', '-m|a/b'],
  ['pi', '-ne|@notes.md|Fix it', '-ne'],
  ['grok', '--prompt-file|task.md|--single|Fix it', ''],
  ['hermes', '-z|Fix it|--yolo', '--yolo'],
  ['kiro', '--no-interactive|-a|Fix it', '-a'],
  ['cursor', '--force|Fix it', '--force'],
])('%s: of %s, no prompt is remembered', (agent, given, lasting) => {
  const { options } = AGENTS.find(({ name }) => name === agent).continuation;
  expect(lastingArguments(given.split('|'), options).join('|')).toBe(lasting);
});

test('a prompt neither replaces remembered arguments nor survives from an earlier release', async () => {
  const { ref, ...store } = claudeStore(1, TALK);
  const { history } = await historyOf([store]);
  history.marks.set(ref, { resumeArgs: ['--model', 'opus', '-p', 'Deploy'] });
  await act(history, { action: 'resume', ref, args: ['-p', 'Sum up'] });
  expect(plan(history, { action: 'resume', ref }).rememberedArgs).toEqual(['--model', 'opus']);
});

test.each([0, 2])(
  'a copy of a Codex session keeps a turn of nothing but tool calls, after %i messages',
  async (count) => {
    const store = codexStore(1, TALK.slice(0, count));
    const turn = (prompt) => [
      codexRow('event_msg', { type: 'task_started' }),
      codexItem('user', prompt),
      codexRow('event_msg', { type: 'user_message', message: prompt }),
      codexRow('response_item', { type: 'function_call', name: 'shell', call_id: prompt, arguments: '{}' }),
      codexRow('response_item', { type: 'function_call_output', call_id: prompt, output: `did ${prompt}` }),
    ];
    const { history } = await historyOf([], {
      [store.file]: [...store.rows, ...turn('Build'), ...turn('Ship')],
    });
    const copied = async (at?) => {
      const { origin } = history.locate((await act(history, { action: 'fork', ref: store.ref, at })).ref);
      return read(origin.store.root, origin.logs[0].path).match(/did Build|Ship/g);
    };
    expect(await copied()).toEqual(expect.arrayContaining(['did Build', 'Ship']));
    expect(await copied(history.transcript(store.ref).items[count + 1].id)).toEqual(['did Build']);
  },
);

const GLOBAL = '.config/opencode/opencode.json';
const SUBAGENT = { agent: { review: { model: 'other/cheap' } } };

test.each([
  ['after a subagent', { [GLOBAL]: { ...SUBAGENT, model: 'own/a/b' } }],
  [
    'past a project that sets only a subagent',
    { 'shop/opencode.json': SUBAGENT, [GLOBAL]: { model: 'own/a/b' } },
  ],
  [
    'above the folder',
    { 'shop/opencode.jsonc': '{\n// "model": "no/no"\n"model": "own/a/b",}', [GLOBAL]: { model: 'no/no' } },
  ],
  ['of the main agent', { [GLOBAL]: { model: 'no/no', agent: { build: { model: 'own/a/b' } } } }],
  [
    'last used',
    {
      [GLOBAL]: SUBAGENT,
      '.local/state/opencode/model.json': { recent: [{ providerID: 'own', modelID: 'a/b' }] },
    },
  ],
])("OpenCode's default model is found: %s", (_name, files) => {
  const home = writeFiles(scratchFolder(), { 'shop/.git/HEAD': '', ...files });
  const destination = {
    home,
    env: {},
    cwd: path.join(home, 'shop/web'),
    args: [],
    now: 0,
    version: () => '',
  };
  expect(defaultModel(destination)).toEqual({ providerID: 'own', modelID: 'a/b' });
});

test('a handoff says how many values it masked, and a copy of records says nothing of masking', async () => {
  const secret = (letter) => ['ghp', `${letter}7kq2Lm9Xv4Tz8Wb1Nc6Yd3Hs5Jf0Pa2Ge7U`].join('_');
  const store = claudeStore(1, [`Use ${secret('R')}`, `I used ${secret('S')}`]);
  const { home, history } = await historyOf([store]);
  const masked = (intent) => plan(history, { action: 'fork', ref: store.ref, ...intent }).masked;
  expect([{ to: 'codex' }, { attach: 'all' }, {}].map(masked)).toEqual([2, 2, null]);
  expect(cliIn(home).run('fork', store.ref, '--to', 'codex', '--no-launch').stderr).toMatch(
    /2 values.*shape/,
  );
});

const SHORTENED = {
  'an older copy': (rows) => rows.slice(0, 2),
  'only its newest turn': (rows) => rows.slice(4),
};

test.each(Object.keys(SHORTENED))(
  'a file that came back as %s goes on in a copy that has everything',
  async (how) => {
    const longer = claudeStore(1, [...TALK, 'Third?', 'Three.']);
    const { home, history } = await historyOf([claudeStore(1, TALK)]);
    writeFiles(home, { [longer.file]: SHORTENED[how](longer.rows) });
    await history.refresher.refresh();
    const resume = { action: 'resume', ref: longer.ref };
    for (const intent of [{ asIs: true }, { action: 'fork', to: 'codex' }])
      expect(plan(history, { ...resume, ...intent }).warnings).toContainEqual({
        kind: 'memory',
        text: expect.stringContaining('cut short'),
      });
    await act(history, { action: 'fork', ref: longer.ref });
    const { ref } = await act(history, resume);
    expect(saidIn(history, ref)).toEqual(how === 'an older copy' ? TALK : [...TALK, 'Third?', 'Three.']);
    expect(plan(history, resume)).toMatchObject({ continuity: 'native', ref });
  },
);

test('a turn that Copilot CLI rewound does not come back', async () => {
  const { home, history } = await historyOf([copilotStore(1, TALK)]);
  const rewound = copilotStore(1, TALK.slice(0, 2));
  writeFiles(home, rewound.files);
  await history.refresher.refresh();
  expect(plan(history, { action: 'resume', ref: rewound.id })).toMatchObject({
    continuity: 'native',
    warnings: [],
  });
});

test('a copy of a Claude session keeps its restrictions, also those recorded after the cut', async () => {
  const store = claudeStore(1, TALK);
  const rows = [
    { type: 'history-suppression' },
    ...store.rows,
    { type: 'isolation-latch', side: 'connectors' },
    { type: 'last-prompt' },
  ];
  const { history } = await historyOf([], {
    [store.file]: rows.map((row) => ({ ...row, sessionId: store.id })),
  });
  const { origin, session } = history.locate(
    (await act(history, { action: 'fork', ref: store.ref, at: '2' })).ref,
  );
  const copied = read(origin.store.root, origin.logs[0].path)
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(copied.map(({ type }) => type)).toEqual([
    'history-suppression',
    'user',
    'assistant',
    'isolation-latch',
    'ai-title',
  ]);
  expect(new Set(copied.map(({ sessionId }) => sessionId))).toEqual(new Set([session.id]));
});

test.each([
  [[], 'usual'],
  [['--profile', 'work'], 'own-file'],
  [['-p', 'old'], 'in-table'],
  [['--profile=work', '-c', 'model_provider="given"'], 'given'],
  [['--oss', '--local-provider', 'lmstudio'], 'lmstudio'],
])('a handoff to Codex with %j names the provider that it will use', async (args, provider) => {
  const store = claudeStore(1, TALK);
  const { history } = await historyOf([store], {
    '.codex/config.toml': 'model_provider = "usual"\n[profiles.old]\nmodel_provider = "in-table"\n',
    '.codex/work.config.toml': "model_provider = 'own-file'\n",
  });
  const { origin } = history.locate(
    (await act(history, { action: 'fork', ref: store.ref, to: 'codex', args })).ref,
  );
  expect(read(origin.store.root, origin.logs[0].path)).toContain(`"model_provider":"${provider}"`);
});

test('a plan says that a Codex session ended on its usage limit', async () => {
  const store = codexStore(1, ['First?']);
  const ended = codexRow('event_msg', {
    type: 'task_complete',
    error: { message: 'You have hit your usage limit.' },
  });
  const { history } = await historyOf([], { [store.file]: [...store.rows, ended] });
  expect(plan(history, { action: 'resume', ref: store.ref }).recap.stopped).toContain(
    'cut off by a usage limit',
  );
});

test('Gemini CLI is never given a prompt that it would send without the earlier turns', async () => {
  const store = geminiStore(1, TALK);
  const { history } = await historyOf([store]);
  const planned = (action) => plan(history, { action, ref: store.id, open: 'terminal', prompt: 'Go on' });
  expect(planned('resume').reason).toContain('cannot open this session with a prompt');
  expect(planned('fork')).toMatchObject({
    continuity: 'attached',
    state: expect.toSatisfy((items) => items.length > 0),
  });
  expect(planned('fork').command.at(-1)).toMatch(/@.*conversation.md[^]*Go on$/);
});
