import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { tryLock } from '../../../src/core/base/lock.ts';
import { listingOf } from '../../../src/core/history/listing.ts';
import { attentionOf } from '../../../src/core/history/states/attention.ts';
import { noteTabs } from '../../../src/core/history/states/tab-notes.ts';
import { statusText } from '../../../src/core/session/labels.ts';
import { foundIds, historyOf } from '../../support/history.ts';
import { jsonLines, scratchFolder, writeFiles } from '../../support/scratch.ts';
import { claudeNote, endingInError, liveProcess, minutesAgo } from '../../support/states.ts';
import { claudeCall, claudeStore } from '../../support/stores/claude.ts';
import { codexRow, codexStore } from '../../support/stores/codex.ts';
import { copilotEvent, copilotStore } from '../../support/stores/copilot.ts';
import { geminiStore } from '../../support/stores/gemini.ts';

const statesOf = (history, ...stores) =>
  history
    .checkStates()
    .of(stores.map(({ ref }) => ref))
    .map(statusText);

const CALL = claudeCall('t', 'Bash', { command: 'npm test' });
const LIMIT = "You've hit your limit · resets 3pm";

test('a closed session has the state that its log ends in', async () => {
  const key = `ghp_${'aB3dE5'.repeat(6)}`;
  const stores = [
    claudeStore(1, ['Fix it', 'Done.']),
    endingInError(claudeStore(2, ['Fix it', LIMIT])),
    endingInError(claudeStore(3, ['Fix it', `API Error: 401 {"error":{"message":"bad token ${key}"}}`])),
    claudeStore(4, ['Fix it', CALL]),
    claudeStore(5, ['Fix it', 'Looking.', '[Request interrupted by user]']),
    claudeStore(6, ['Fix it', 'Done.', '<command-name>/exit</command-name>']),
  ];
  const { history } = await historyOf(stores);
  expect(statesOf(history, ...stores)).toEqual([
    'finished',
    `failed: usage limit (${LIMIT})`,
    'failed: API Error: 401 bad token [masked]',
    'interrupted',
    'interrupted',
    'finished',
  ]);
  const ids = (query) => foundIds(history, query).sort();
  expect(ids('is:failed')).toEqual([stores[1].id, stores[2].id]);
  expect(ids('fix is:failed is:finished -is:interrupted')).toHaveLength(4);
  expect(ids('is:running')).toEqual([]);
});

test('an error that was rewound or followed by more work is no failure', async () => {
  const retried = claudeStore(1, ['Fix it', 'API Error: 500', 'Again', 'Done.']);
  endingInError({ rows: retried.rows.slice(0, 2) });
  const rewound = endingInError(claudeStore(2, ['Fix it', 'Done.', 'More', 'API Error: 500']));
  rewound.rows.push({ ...rewound.rows[1], uuid: 'other', parentUuid: rewound.rows[0].uuid });
  const { history } = await historyOf([retried, rewound]);
  expect(statesOf(history, retried, rewound)).toEqual(['finished', 'finished']);
});

test('Claude Code’s note gives the state for as long as its process lives', async () => {
  const store = claudeStore(1, ['Fix it', CALL], { start: minutesAgo(1) });
  const agent = await liveProcess();
  const { home, history } = await historyOf([store], claudeNote(store, agent.pid, 'busy'));
  expect(statesOf(history, store)).toEqual(['running']);
  writeFiles(home, claudeNote(store, agent.pid, 'waiting', { waitingFor: 'permission prompt' }));
  expect(statesOf(history, store)).toEqual(['waiting for you: permission prompt']);
  await agent.kill();
  expect(statesOf(history, store)).toEqual(['interrupted']);

  // The turn may have ended well in what has not been read.
  const [, , ...more] = claudeStore(1, ['Fix it', CALL, 'Go on', 'Done.']).rows;
  fs.appendFileSync(path.join(home, store.file), jsonLines(more));
  expect(statesOf(history, store)).toEqual(['']);
  await history.refresher.refresh();
  expect(statesOf(history, store)).toEqual(['finished']);
});

test('a process that was given a dead agent’s id does not count', async () => {
  const store = claudeStore(1, ['Fix it', CALL]);
  const { pid } = await liveProcess();
  const note = claudeNote(store, pid, 'busy');
  const { home, history } = await historyOf([store], note);
  const before = new Date(minutesAgo(10));
  fs.utimesSync(path.join(home, Object.keys(note)[0]), before, before);
  expect(statesOf(history, store)).toEqual(['interrupted']);
});

/** Has the code take the system for macOS, whose `ps` and `lsof` are these scripts. */
function onMac(programs) {
  const folder = scratchFolder();
  for (const [name, script] of Object.entries(programs))
    fs.writeFileSync(path.join(folder, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin');
  vi.stubEnv('PATH', folder);
  onTestFinished(() => void (platform.mockRestore(), vi.unstubAllEnvs()));
}

test('on macOS, ps tells a reused id from the agent’s, and lsof finds Codex', async () => {
  const [kept, reused] = [1, 2].map((n) => claudeStore(n, ['Fix it', CALL]));
  const codex = codexStore(3, ['Fix it']);
  const [first, second] = [await liveProcess(), await liveProcess()];
  const procStart = 'Mon Mar  2 09:00:00 2026';
  const lock = `.codex/thread-writer-locks/${codex.id}.lock`;
  const { home, history } = await historyOf([kept, reused, codex], {
    ...claudeNote(kept, first.pid, 'busy', { procStart }),
    ...claudeNote(reused, second.pid, 'busy', { procStart }),
    [lock]: '',
  });
  const written = new Date('2026-03-02T10:00:00Z');
  for (const { pid } of [first, second])
    fs.utimesSync(path.join(home, `.claude/sessions/${pid}.json`), written, written);
  onMac({
    ps: `[ "$TZ" = UTC ] && printf '%s\\n' ' ${first.pid} ${procStart}' '${second.pid} Mon Mar  2 10:30:00 2026'`,
    lsof: `printf '%s\\n' p77 f3 n/dev/null f4 'n${home}/${lock}'`,
  });
  expect(statesOf(history, kept, reused, codex)).toEqual(['running', 'interrupted', 'running']);
});

test.runIf(process.platform === 'linux')('Codex is judged by its lock and its turns', async () => {
  const event = (type, more = {}) => codexRow('event_msg', { type, ...more });
  const call = (name, input = {}) =>
    codexRow('response_item', {
      type: 'function_call',
      name,
      call_id: 'c',
      arguments: JSON.stringify(input),
    });
  const stores = [
    [event('task_started')],
    [event('task_started'), event('task_complete')],
    [event('task_started'), event('task_complete', { error: { message: 'Quota exceeded.' } })],
    [event('task_started'), call('request_user_input')],
    [event('task_started'), call('exec_command')],
    [event('task_started'), call('exec_command', { sandbox_permissions: 'require_escalated' })],
  ].map((rows, at) => {
    const store = codexStore(at + 1, ['Fix it', 'First I will look.']);
    store.rows.push(...rows);
    return store;
  });
  const { home, history } = await historyOf(stores);
  const releases = stores.map(({ id }) => tryLock(path.join(home, `.codex/thread-writer-locks/${id}.lock`)));
  expect(statesOf(history, ...stores)).toEqual([
    'running',
    'finished, still open',
    'failed: usage limit (Quota exceeded.)',
    'waiting for you: a question',
    // It may be running the command, or asking whether it may.
    'open',
    'waiting for you: permission prompt',
  ]);
  for (const release of releases) release();
  expect(statesOf(history, ...stores.slice(0, 2))).toEqual(['interrupted', 'finished']);
});

test('a turn is finished by Codex’s final answer, and by an empty reply of Copilot CLI', async () => {
  const codex = codexStore(1, ['Fix it', 'Done.']);
  codex.rows.splice(1, 0, codexRow('event_msg', { type: 'task_started' }));
  codex.rows.at(-2).payload.phase = 'final_answer';
  const copilot = copilotStore(2, ['Fix it', '']);
  const { history } = await historyOf([codex, copilot]);
  expect(statesOf(history, codex, { ref: `copilot:${copilot.id}` })).toEqual(['finished', 'finished']);
});

test('Copilot CLI waits while it asks for a permission', async () => {
  const { id, folder, rows, files } = copilotStore(1, ['Fix it']);
  const timestamp = minutesAgo(5);
  rows.push(
    copilotEvent('assistant.message', { toolRequests: [{ toolCallId: 'c', name: 'bash' }] }, { timestamp }),
    copilotEvent('permission.requested'),
  );
  const agent = await liveProcess();
  const { history } = await historyOf([{ files }], { [`${folder}/inuse.${agent.pid}.lock`]: '' });
  expect(statesOf(history, { ref: `copilot:${id}` })).toEqual(['waiting for you: permission prompt']);
});

test('an agent that leaves no mark is found by its process, and nothing is guessed without one', async () => {
  const cwd = writeFiles(scratchFolder(), { gemini: 'console.log(); setInterval(() => {}, 1000);' });
  const start = () => liveProcess([process.execPath, path.join(cwd, 'gemini')], cwd);
  const agent = await start();
  const store = { ...geminiStore(1, ['Fix it'], { cwd }), ref: '' };
  store.ref = `gemini:${store.id}`;
  store.rows[1].timestamp = minutesAgo(-0.5);
  const { history } = await historyOf([store]);
  expect(statesOf(history, store)).toEqual(['running']);
  const second = await start();
  expect(statesOf(history, store)).toEqual(['']);
  await Promise.all([agent.kill(), second.kill()]);
  expect(statesOf(history, store)).toEqual(['']);
});

test('what waits comes first, before favorites, and each session is listed once', async () => {
  const [old, liked, latest] = [1, 2, 3].map((n) =>
    claudeStore(n, ['Fix it', 'Done.'], { start: minutesAgo(9 - n) }),
  );
  const { history } = await historyOf([old, liked, latest]);
  for (const { ref } of [old, liked]) history.marks.set(ref, { favorite: true });
  noteTabs(history.places, { [old.ref]: 'waiting' });
  history.checkStates();
  const listing = (limit) => listingOf(history, { query: '', shelf: 'together', limit, cwd: '/' });
  expect(listing(9)).toMatchObject({ waiting: 1, favorites: 1, total: 3 });
  for (const limit of [1, 2, 3])
    expect(listing(limit).rows.map(({ id }) => id)).toEqual([old.id, liked.id, latest.id].slice(0, limit));
});

test('attention goes to open sessions, and to failures that are recent and not dealt with', async () => {
  const failure = (n, minutes) =>
    endingInError(claudeStore(n, ['Fix it', LIMIT], { start: minutesAgo(minutes) }));
  const [recent, stale, archived, handedOff] = [
    failure(1, 5),
    failure(2, 3000),
    failure(3, 5),
    failure(4, 5),
  ];
  const [asking, busy, done] = [5, 6, 7].map((n) => claudeStore(n, ['Fix it', 'Done.']));
  const next = codexStore(8, ['Carry on', 'Done.'], { start: minutesAgo(1) });
  const { history } = await historyOf([recent, stale, archived, handedOff, asking, busy, done, next]);
  history.marks.set(archived.ref, { archived: true });
  history.link(next.ref, { parent: handedOff.ref, relation: 'handoff' });
  noteTabs(history.places, { [done.ref]: 'idle', [busy.ref]: 'running', [asking.ref]: 'waiting' });
  history.checkStates();
  expect(attentionOf(history).map(({ id }) => id)).toEqual([asking.id, recent.id, busy.id, done.id]);
});
