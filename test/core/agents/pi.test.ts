import path from 'node:path';
import { expect, it } from 'vitest';
import { pi } from '../../../src/core/agents/pi/pi.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome } from '../../support/scratch.ts';
import { piEntry as entry, piMessage as message, piStore } from '../../support/stores/pi.ts';

const TURNS = ['Why is checkout slow', 'It lacks an index.', 'Add it', 'Added.'];
const store = piStore(1, TURNS);
const [header, ...messages] = store.rows;

const readRows = (rows) => readStore(pi, scratchHome({ [store.file]: rows }))[0];
const readWith = (...more) => readRows([...store.rows, ...more]);

it('reads reasoning, calls with their results, images and failures', () => {
  const image = { type: 'image', mimeType: 'image/png', data: 'QUJD' };
  const session = readWith(
    message('a', 'm3', 'assistant', [
      { type: 'thinking', thinking: 'Edit it' },
      { type: 'toolCall', id: 'c', name: 'edit', arguments: { path: 'a.sql' } },
    ]),
    message('b', 'a', 'toolResult', [{ type: 'text', text: 'Changed' }, image], {
      toolCallId: 'c',
      details: { patch: '-a\n+b' },
    }),
    message('c', 'b', 'assistant', [], { stopReason: 'error', errorMessage: 'Overloaded' }),
    message('d', 'c', 'user', [image]),
  );
  expect(session.parts.slice(4)).toMatchObject([
    { type: 'reasoning', text: 'Edit it' },
    { type: 'tool', output: 'Changed', diff: '-a\n+b', images: [{ data: 'QUJD' }] },
    { type: 'notice', kind: 'error', text: 'Overloaded' },
    { type: 'image', mediaType: 'image/png' },
  ]);
});

it('keeps what nobody typed out of the prompts', () => {
  const session = readWith(
    message('a', 'm3', 'system', 'You are an assistant'),
    message('b', 'a', 'bashExecution', undefined, { command: 'ls', output: 'a.sql' }),
    entry('c', 'b', 'custom_message', { customType: 'lint', content: 'Two warnings' }),
    entry('d', 'c', 'custom', { customType: 'lint', data: {} }),
    message('e', 'd', 'user', '<skill name="review" location="/s">\nSteps\n</skill>\n\nThe cart'),
  );
  expect(session.prompts).toEqual([TURNS[0], TURNS[2], '/skill:review The cart']);
  expect(session.parts.slice(4).map(({ type }) => type)).toEqual(['tool', 'context', 'context', 'text']);
});

it('shows the branch of the last entry, even if that is no message', () => {
  const label = entry('a', 'm1', 'label');
  expect(readWith(label).prompts).toEqual([TURNS[0]]);
  const branched = [label, message('b', 'a', 'user', 'Cache it')];
  expect(readWith(...branched).prompts).toEqual([TURNS[0], 'Cache it']);
  expect(readWith(...branched, message('c', 'm3', 'user', 'Back')).prompts).toEqual([
    TURNS[0],
    TURNS[2],
    'Back',
  ]);
});

it('keeps the turns before a compaction, and counts its tokens', () => {
  const session = readWith(entry('a', 'm3', 'compaction', { summary: 'So far', usage: { input: 7 } }));
  expect(session.parts.slice(3)).toEqual([
    { type: 'text', text: TURNS[3] },
    { type: 'notice', kind: 'compaction', text: 'So far' },
  ]);
  expect(session.tokens.input).toBe(207);
});

it('takes the latest name, which may have been taken away', () => {
  const named = entry('a', 'm3', 'session_info', { name: 'Mine' });
  expect(readWith(named).title).toBe('Mine');
  expect(readWith(named, entry('b', 'a', 'session_info', { name: '' })).title).toBe(TURNS[0]);
});

it("finds a fork's parent from the path of its file", () => {
  const parentSession = '/gone/--a_b--/2026-03-01T09-00-00-000Z_my_id.jsonl';
  expect(readRows([{ ...header, parentSession }, ...messages]).facts).toMatchObject({
    parent: 'my_id',
    relation: 'fork',
  });
});

it('reads version 1, which has no ids', () => {
  const plain = messages.map((row) => ({ type: 'message', message: row.message }));
  expect(readRows([{ ...header, version: undefined }, ...plain]).replies).toEqual([TURNS[1], TURNS[3]]);
});

it('honours its folder variables and its session folder setting', () => {
  const home = scratchHome({ [`flat/${path.basename(store.file)}`]: store.rows });
  expect(readStore(pi, home, { PI_CODING_AGENT_SESSION_DIR: `${home}/flat` })).toMatchObject([
    { id: store.id },
  ]);
  const settings = scratchHome({ 'settings.json': { sessionDir: '~/flat' } });
  expect(readStore(pi, home, pi.homeEnv(settings))).toHaveLength(1);
  expect(readStore(pi, home, pi.homeEnv(`${scratchHome(store.files)}/.pi/agent`))).toHaveLength(1);
});

it('resumes by path, because an id is not unique', () => {
  expect(pi.resume({ id: 'x', file: '/s/x.jsonl' })).toEqual(['--session', '/s/x.jsonl']);
});
