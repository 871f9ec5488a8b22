import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { AGENTS } from '../../../src/core/agents/agents.ts';
import { loadSettings } from '../../../src/core/base/settings.ts';
import { changeSetting } from '../../../src/core/history/change-setting.ts';
import { diagnose } from '../../../src/core/history/diagnosis.ts';
import { storageOf } from '../../../src/core/history/history.ts';
import { foundIds, historyOf, openHistory, saidIn, SETTINGS } from '../../support/history.ts';
import { scratchHome, uuid, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';
import { databaseBytes } from '../../support/stores/database.ts';
import { STORE_BUILDERS } from '../../support/stores/every-agent.ts';
import { HERMES_SCHEMA, hermesRows, hermesTurns } from '../../support/stores/hermes.ts';
import { tracesOf } from '../../support/traces.ts';

const TALK = ['Feed the marmot', 'Fed it.', 'Now the stoat', 'Fed that too.'];
const BACKUP = { [SETTINGS]: { agents: { backup: { base: 'claude', home: '~/mnt' } } } };
const refs = (history) =>
  history
    .list({ all: true })
    .map(({ ref }) => ref)
    .sort();

test("every agent's store is read, left unchanged, and outlived", async () => {
  const stores = AGENTS.map(({ name }, n) => ({ name, ...STORE_BUILDERS[name](n + 1, TALK) }));
  const home = scratchHome(Object.assign({}, ...stores.map(({ files }) => files)));
  const contents = () =>
    fs
      .readdirSync(home, { recursive: true, encoding: 'utf8' })
      .sort()
      .flatMap((name) => {
        const stats = fs.statSync(path.join(home, name));
        return stats.isFile() && !/-(wal|shm)$/.test(name)
          ? [[name, stats.mtimeMs, fs.readFileSync(path.join(home, name), 'latin1')]]
          : [];
      });
  const before = contents();
  const history = openHistory(home, { RETHREAD_HOME: scratchHome() });
  expect((await history.refresher.refresh()).problems).toEqual([]);
  expect(contents()).toEqual(before);

  for (const [name] of before) fs.rmSync(path.join(home, name as string));
  await history.refresher.refresh({ rebuild: true });
  expect(foundIds(history, 'stoat', { limit: Infinity })).toHaveLength(AGENTS.length);
  for (const { name, id } of stores) {
    expect(history.session(`${name}:${id}`)).toMatchObject({ sourceGone: true });
    expect(saidIn(history, `${name}:${id}`), name).toEqual(TALK);
  }
});

test('a session with no message is not listed', async () => {
  const { history } = await historyOf([claudeStore(1, TALK), claudeStore(2, []), codexStore(3, [])], {
    [claudeStore(4, []).file]: [{ type: 'ai-title', aiTitle: 'Empty' }],
  });
  expect(refs(history)).toEqual([`claude:${uuid(1)}`]);
});

describe('a session found twice', () => {
  const copy = (texts) => claudeStore(1, texts, { root: 'mnt' });
  const { ref } = copy([]);

  test('is listed once, and the longer copy wins wherever it is', async () => {
    const { history, home } = await historyOf([claudeStore(1, TALK), copy(TALK.slice(0, 2))], BACKUP);
    expect(history.list()).toMatchObject([{ ref, profile: 'claude', messageCount: 4 }]);
    expect(foundIds(history, 'marmot')).toHaveLength(1);

    fs.rmSync(path.join(home, '.claude/projects'), { recursive: true });
    await history.refresher.refresh();
    expect(history.list()).toMatchObject([{ ref, messageCount: 4, sourceGone: true }]);

    writeFiles(home, copy([...TALK, 'More']).files);
    await history.refresher.refresh();
    expect(history.list()).toMatchObject([{ ref, profile: 'backup', messageCount: 5, sourceGone: false }]);
  });

  test('stays twice if the copies parted, each under a ref of its own', async () => {
    const { history, home } = await historyOf([copy([...TALK.slice(0, 3), 'Could not.'])], BACKUP);
    writeFiles(home, claudeStore(1, TALK).files);
    await history.refresher.refresh();
    const both = refs(history);
    expect(both).toEqual(Array(2).fill(expect.stringMatching(`^${ref}~\\w+$`)));
    await history.refresher.refresh({ rebuild: true });
    expect([refs(history), saidIn(history, ref).at(-1)]).toEqual([both, 'Could not.']);
  });
});

test('a store that was seen once is read in any later environment', async () => {
  const home = scratchHome(claudeStore(1, TALK, { root: 'work' }).files);
  await openHistory(home, { CLAUDE_CONFIG_DIR: path.join(home, 'work') }).refresher.refresh();
  writeFiles(home, claudeStore(2, TALK, { root: 'work' }).files);
  const history = openHistory(home);
  await history.refresher.refresh();
  expect(history.list()).toMatchObject([{ sourceGone: false }, { sourceGone: false }]);
});

test.each([
  ['unplugged', (folder) => fs.renameSync(folder, `${folder}-away`)],
  ['an empty mount point', (folder) => fs.renameSync(`${folder}/projects`, `${folder}-away`)],
  [
    'unreadable',
    (folder) => (
      fs.renameSync(`${folder}/projects`, `${folder}-away`),
      fs.symlinkSync('projects', `${folder}/projects`)
    ),
  ],
])('a store that is %s is reported and changes nothing', async (_state, takeAway) => {
  const { history, home } = await historyOf([claudeStore(1, TALK, { root: 'mnt' })], BACKUP);
  takeAway(path.join(home, 'mnt'));
  writeFiles(home, codexStore(2, TALK).files);
  for (const rebuild of [false, true]) {
    const { problems } = await history.refresher.refresh({ rebuild });
    expect(problems).toMatchObject([{ where: path.join(home, 'mnt') }]);
    expect(history.list()).toMatchObject([{ sourceGone: false }, { sourceGone: false }]);
    expect(saidIn(history, uuid(1))).toEqual(TALK);
  }
});

test('a damaged database is reported, and the other agents are read', async () => {
  const home = scratchHome({
    ...claudeStore(1, TALK).files,
    '.local/share/opencode/opencode.db': 'no database '.repeat(500),
  });
  const history = openHistory(home);
  expect((await history.refresher.refresh()).problems[0]).toMatchObject({
    where: expect.stringContaining('opencode'),
  });
  expect(history.list()).toHaveLength(1);
});

test('an excluded folder is never copied or indexed, and what was kept before is hidden', async () => {
  const at = (n, cwd) => claudeStore(n, [`secret${n}x`], { cwd });
  const { home } = await historyOf([at(1, '/srv/client'), at(2, '/srv/client-two')]);
  writeFiles(home, { [SETTINGS]: { exclude: ['/srv/client/'] }, ...at(3, '/srv/client/api').files });
  const history = openHistory(home);
  await history.refresher.refresh();
  expect(foundIds(history, 'secret')).toEqual([uuid(2)]);
  expect(diagnose(history).hidden).toEqual([`claude:${uuid(1)}`]);
  expect(storageOf(history).library.listOriginals()).toHaveLength(2);
  expect(tracesOf('secret3x', home)).toEqual([]);

  writeFiles(home, { [SETTINGS]: {} });
  const later = openHistory(home);
  await later.refresher.refresh();
  expect(foundIds(later, 'secret')).toHaveLength(3);
});

test('prompts of sessions that Claude Code deleted earlier are listed as prompts only', async () => {
  const kept = claudeStore(1, TALK);
  const typed = (n, display, pastedContents = {}) => ({
    display,
    pastedContents,
    timestamp: 1.77e12,
    project: '/srv/old',
    sessionId: uuid(n),
  });
  const prompts = [
    typed(1, TALK[0]),
    typed(2, '/model'),
    typed(2, 'Why [Pasted text #1 +2 lines]', { 1: { content: 'the ferret' } }),
    typed(3, '/exit'),
  ];
  const { history, home } = await historyOf([kept], { '.claude/history.jsonl': prompts });
  expect(history.search('ferret').sessions).toMatchObject([
    { id: uuid(2), promptsOnly: true, cwd: '/srv/old', title: 'Why the ferret' },
  ]);

  fs.rmSync(path.join(home, kept.file));
  writeFiles(home, { '.claude/history.jsonl': [...prompts, typed(2, 'And again')] });
  await history.refresher.refresh();
  expect(history.list()).toMatchObject([
    { id: kept.id, promptsOnly: false, messageCount: 4 },
    { id: uuid(2), messageCount: 2 },
  ]);
});

test.each([
  ['{"session":{"maxSessions":-1}}', /"session.maxSessions" must be a whole number/],
  [
    '{"session":{"autosave":true}}',
    /"session.autosave" is not a setting; allowed here: autoSave, maxSessions, storePath/,
  ],
  ['{"exclude":"/srv"}', /"exclude" must be a list/],
  ['{"contextAttachVisibility":"often"}', /one of "onNewSession", "always", "never"/],
  ['{"agents":{"work":{"base":"clod"}}}', /"agents.work.base" must be one of claude, codex/],
  ['{"agents":{"work":{"env":{"A":1}}}}', /"agents.work.env.A" must be a string/],
  ['{"exclude":[}', /config.json: not valid JSON/],
])('the settings %s are refused with the key and what is allowed', (content, message) => {
  expect(() => openHistory(scratchHome({ [SETTINGS]: content }))).toThrow(message);
});

test.each([
  ['a byte order mark and CRLF', (text) => `\ufeff${text.replaceAll('\n', '\r\n')}`],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['big-endian UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le').swap16()],
])('settings saved with %s read like clean ones, and can be changed', (_name, resave) => {
  const { settings, places } = openHistory(
    scratchHome({ [SETTINGS]: resave('{\n"exclude": ["~/privé"]\n}\n') }),
  );
  expect(settings.exclude).toEqual([path.join(places.home, 'privé')]);
  changeSetting(places, ['keys', 'find'], 'F3');
  expect(loadSettings(places)).toEqual({ ...settings, keys: { find: 'F3' } });
});

test('settings in another encoding are refused, not misread', () => {
  const home = scratchHome({ [SETTINGS]: Buffer.from('{"exclude": ["~/privé"]}', 'latin1') });
  expect(() => openHistory(home)).toThrow('Save it as UTF-8');
});

test("a time out of range in an agent's database does not break the list", async () => {
  const rows = hermesRows('odd', hermesTurns(TALK, { timestamp: 1e300 }), { started_at: 1e300 });
  const { history } = await historyOf([], { '.hermes/state.db': databaseBytes(HERMES_SCHEMA, rows) });
  expect(history.list()).toMatchObject([{ id: 'odd', updatedAt: '1970-01-01T00:00:00.000Z' }]);
});
