import { expect, it } from 'vitest';
import { omp } from '../../../src/core/agents/omp/omp.ts';
import { editsOf } from '../../../src/core/session/progress/edits.ts';
import { cliIn } from '../../support/cli.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { ompStore, ompTitle } from '../../support/stores/omp.ts';
import { piEntry as entry, piMessage as message, piStore } from '../../support/stores/pi.ts';

const TURNS = ['Why is checkout slow', 'It lacks an index.'];
const store = ompStore(1, TURNS);
const readWith = (...more) => readStore(omp, scratchHome({ [store.file]: [...store.rows, ...more] }))[0];

it('takes as prompts only what was typed', () => {
  const skill = { customType: 'skill-prompt', content: 'Steps', details: { name: 'review', args: 'cart' } };
  const { prompts } = readWith(
    message('a', 'm1', 'developer', 'Finish the list'),
    message('b', 'a', 'user', 'Continue', { synthetic: true }),
    message('c', 'b', 'fileMention', undefined, { files: [{ path: 'a.sql', content: 'SELECT' }] }),
    entry('d', 'c', 'custom_message', skill),
    message('e', 'd', 'toolResult', [], { toolName: 'ask', details: { answers: [{ answer: 'Orders' }] } }),
    message('f', 'e', 'user', 'Add it'),
  );
  expect(prompts).toEqual([TURNS[0], '/skill:review cart', 'Orders', 'Add it']);
});

it.each([
  '@@:open a.ini\n@@:find\n[old]\n@@:rep\n[new]\n@@:open b.ini\n@@:find\nx\n@@:rep\ny',
  '*** Begin Patch\n[a.ini#1F2E]\nPUT 1:\n+[new]\n[b.ini#00AA]\nPUT 9:\n+y\n*** End Patch',
])('finds the lines that an edit wrote: %j', (input) => {
  const perFileResults = [
    { path: '/home/dev/shop/a.ini', diff: '-1|[old]\n+1|[new]' },
    { path: '/home/dev/shop/b.ini', diff: '- 9|x\n+ 9|y\n 10|z' },
  ];
  const { parts } = readWith(
    message('a', 'm1', 'assistant', [{ type: 'toolCall', id: 'c', name: 'edit', arguments: { input } }]),
    message('b', 'a', 'toolResult', [], {
      toolCallId: 'c',
      details: { perFileResults, editedPaths: ['a.ini', 'b.ini'] },
    }),
  );
  expect(editsOf(parts.at(-1))).toEqual([
    { path: 'a.ini', lines: ['@@', '-[old]', '+[new]'] },
    { path: 'b.ini', lines: ['@@', '-x', '+y', ' z'] },
  ]);
});

it('stays on its branch when a late entry is written to another', () => {
  const usage = { input: 7, output: 1 };
  const session = readWith(
    message('a', 'm1', 'user', 'Drop it'),
    message('b', 'm1', 'user', 'Add it'),
    entry('c', 'a', 'model_usage', { model: 'small', usage, activeLeafId: 'b' }),
  );
  expect(session.prompts).toEqual([TURNS[0], 'Add it']);
  expect(session.usage.at(-1)).toMatchObject({ model: 'small', tokens: usage });
});

it('follows a title that is written over the first line', () => {
  const home = scratchHome(store.files);
  const { json } = cliIn(home);
  json('refresh');
  writeFiles(home, { [store.file]: [ompTitle('Speed', 'user'), ...store.rows.slice(1)] });
  expect(json('list').sessions).toMatchObject([{ title: 'Speed', messageCount: 2 }]);
});

it.each([
  ['PI_CODING_AGENT_DIR', /^\.\w+\/agent/],
  ['PI_CODING_AGENT_SESSION_DIR', /^.*(?=\/)/],
])('lists each session once where %s gives it and Pi one folder', (variable, usual) => {
  const pi = piStore(2, TURNS);
  const home = scratchHome(
    Object.fromEntries([store, pi].map(({ file, rows }) => [file.replace(usual, 'both'), rows])),
  );
  const { json } = cliIn(home, { [variable]: `${home}/both` });
  json('refresh');
  expect(
    json('list', '--all')
      .sessions.map(({ ref }) => ref)
      .sort(),
  ).toEqual([`omp:${store.id}`, `pi:${pi.id}`]);
  expect(json('doctor')).toMatchObject({ damaged: [], unknownKinds: [], problems: [] });
});

it.each([
  ['.omp/profiles/work/agent', ['--profile=work']],
  ['data/omp', []],
  ['data/omp/profiles/work', ['--profile=work']],
])('finds a session in %s, and resumes it there', (folder, args) => {
  const home = scratchHome();
  const { file, rows, id } = ompStore(1, TURNS, { cwd: home });
  const moved = file.replace('.omp/agent', folder);
  const { json } = cliIn(writeFiles(home, { [moved]: rows }), { XDG_DATA_HOME: `${home}/data` });
  expect(json('resume', `omp:${id}`, '--dry-run').command).toEqual([
    'omp',
    ...args,
    '--resume',
    `${home}/${moved}`,
  ]);
});
