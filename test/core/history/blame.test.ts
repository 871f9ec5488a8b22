import fs from 'node:fs';
import path from 'node:path';
import { describe, expect, test } from 'vitest';
import { blameThread } from '../../../src/core/context/threads/blame.ts';
import { findThread } from '../../../src/core/context/threads/find.ts';
import { storageOf } from '../../../src/core/history/history.ts';
import { blameHome, hour, replaced, TAX, TOTAL, wrote } from '../../support/blame.ts';
import { cliIn } from '../../support/cli.ts';
import { git, makeRepository, WITH_GIT } from '../../support/repository.ts';
import { jsonLines, writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeSubagent } from '../../support/stores/claude.ts';
import { tracesOf } from '../../support/traces.ts';
import { ran } from '../../support/work.ts';

const times = (count, value) => Array.from({ length: count }, () => value);
const refsOf = (sessions) => sessions.map(({ ref }) => ref);
const kindsOf = ({ evidence }) => evidence.map(({ kind }) => kind);

describe('lines', () => {
  test('each has its session, message and prompt, whether committed or not', async () => {
    const { shop, cart, session, commit, refreshed } = blameHome();
    const first = session(1, 1, [
      'Hello',
      'Hi',
      'Add up the cart, rounding to even',
      ...wrote('a', cart, TOTAL),
    ]);
    const hash = commit(2, 'Total', { 'src/cart.ts': TOTAL });
    const second = session(2, 3, [
      'Now work out the sales tax',
      'Shall I?',
      'yes',
      ...replaced('b', cart, '', TAX),
    ]);
    writeFiles(shop, { 'src/cart.ts': `${TOTAL}// A remark that a person typed into the file.\n${TAX}` });
    const { ofFile, authors } = await refreshed();

    expect(authors('src/cart.ts')).toEqual([...times(5, first.ref), null, ...times(4, second.ref)]);
    expect(ofFile('src/cart.ts', 2)).toMatchObject({
      sessions: [
        {
          ref: first.ref,
          messageId: first.rows[3].uuid,
          prompt: 'Add up the cart, rounding to even',
          earlierPrompt: null,
        },
      ],
      lines: [{ line: 2, commit: hash }],
    });
    expect(ofFile('src/cart.ts', 7, 99)).toMatchObject({
      sessions: [{ ref: second.ref, prompt: 'yes', earlierPrompt: 'Now work out the sales tax' }],
      lines: times(4, { commit: null }),
    });
    expect(ofFile('src/cart.ts', 6).sessions).toEqual([]);
  });

  test('a later edit takes only the lines that it changed, even if it wrote the whole file', async () => {
    const { shop, cart, session, refreshed } = blameHome();
    const floored = TOTAL.replace('roundHalfToEven', 'Math.floor');
    const first = session(1, 1, ['Total', ...wrote('a', cart, TOTAL)]);
    const second = session(2, 2, ['Floor', ...replaced('b', cart, TOTAL, floored)]);
    const third = session(3, 3, ['Tax', ...wrote('c', cart, floored + TAX)]);
    writeFiles(shop, { 'src/cart.ts': floored + TAX });
    const lines = (await refreshed()).authors('src/cart.ts');
    expect([lines?.[1], lines?.[3], lines?.[6]]).toEqual([first.ref, second.ref, third.ref]);
  });

  test('a blank line or a brace goes with the edit around it, also when it is asked about alone', async () => {
    const { shop, cart, session, refreshed } = blameHome();
    const call = (name) => `${name}(order, {\n  currency: DEFAULT_CURRENCY,\n});\n`;
    session(1, 1, [
      'Earlier',
      ...replaced('a', cart, '  currency: DEFAULT_CURRENCY,', '  currency: DEFAULT_CURRENCY,\n});'),
    ]);
    const text = `${call('chargeCard')}\nsendReceiptFor(order);\n`;
    const { ref } = session(2, 2, ['Charge', ...replaced('b', cart, 'other({\n});', text)]);
    writeFiles(shop, { 'src/cart.ts': text });
    const { ofFile } = await refreshed();
    expect([3, 4].map((line) => refsOf(ofFile('src/cart.ts', line).sessions))).toEqual([[ref], [ref]]);
  });

  test('they are followed through a formatter, CRLF and renames', async () => {
    const { shop, session, commit, refreshed } = blameHome();
    const first = session(1, 1, ['Total', ...wrote('a', `${shop}/src/cart.ts`, TOTAL)]);
    const second = session(2, 3, ['Tax', ...wrote('b', `${shop}/draft.ts`, TAX)]);
    commit(2, 'Total', {
      'src/cart.ts': TOTAL.replaceAll(';', '').replaceAll('  ', '\t').replaceAll('\n', '\r\n'),
    });
    git(shop, 'mv', 'src/cart.ts', 'src/basket.ts');
    commit(4, 'Rename', { 'src/tax.ts': TAX });
    const { authors, ofCommit } = await refreshed();
    expect(authors('src/basket.ts')).toEqual(times(5, first.ref));
    expect(authors('src/tax.ts')).toEqual(times(4, second.ref));
    expect(refsOf(ofCommit('HEAD'))).toEqual([second.ref]);
  });

  test.each(['/Users/dev/code/store', 'C:\\code\\store'])(
    'a session of another machine counts: %s',
    async (cwd) => {
      const { session, commit, refreshed } = blameHome();
      const file = [cwd, 'src', 'cart.ts'].join(cwd[0] === '/' ? '/' : '\\');
      const away = session(1, 1, ['Total', ...wrote('a', file, TOTAL)], { cwd });
      commit(2, 'Total', { 'src/cart.ts': TOTAL });
      expect((await refreshed()).authors('src/cart.ts')).toEqual(times(5, away.ref));
    },
  );

  test('another worktree counts, and another repository does not', async () => {
    const { home, shop, session, commit, refreshed } = blameHome();
    const [linked, blog] = [path.join(home, 'linked'), makeRepository(path.join(home, 'blog'), { a: 'a' })];
    git(shop, 'worktree', 'add', linked);
    const own = session(1, 1, ['Total', ...wrote('a', 'src/cart.ts', TOTAL)], { cwd: linked });
    session(2, 2, ['Both', ...wrote('b', `${blog}/src/cart.ts`, TOTAL + TAX)], { cwd: blog });
    commit(3, 'Both', { 'src/cart.ts': TOTAL + TAX });
    expect((await refreshed()).authors('src/cart.ts')).toEqual([...times(5, own.ref), ...times(4, null)]);
  });

  test('a failed edit, an edit after the commit and a chance line are no evidence', async () => {
    const { cart, session, commit, refreshed } = blameHome();
    const refusal = [{ type: 'tool_result', tool_use_id: 'a', content: 'Refused', is_error: true }];
    session(1, 1, ['Total', claudeCall('a', 'Write', { file_path: cart, content: TOTAL }), refusal]);
    session(
      2,
      1,
      ['Other', ...wrote('b', '/elsewhere/src/cart.ts', `export function totalOf(items) {\n${TAX}${TAX}`)],
      { cwd: '/elsewhere' },
    );
    commit(2, 'Total', { 'src/cart.ts': TOTAL });
    session(3, 3, ['Again', ...wrote('c', cart, TOTAL)]);
    const { authors, ofCommit } = await refreshed();
    expect(authors('src/cart.ts')).toEqual(times(5, null));
    expect(ofCommit('HEAD')).toEqual([]);
  });

  test('a result that is indexed later than its call still counts', async () => {
    const { home, cart, session, commit, refreshed } = blameHome();
    const hash = commit(2, 'Total', { 'src/cart.ts': TOTAL });
    const refusal = [{ type: 'tool_result', tool_use_id: 'a', content: 'Refused', is_error: true }];
    const stores = [
      session(1, 1, ['Total', claudeCall('a', 'Write', { file_path: cart, content: TOTAL }), refusal]),
      session(2, 2, ['Commit', ...ran('b', 'git commit -F message', `[main ${hash.slice(0, 7)}] Total`)]),
    ];
    for (const { file, rows } of stores) writeFiles(home, { [file]: rows.slice(0, 2) });
    expect(refsOf((await refreshed()).ofCommit(hash))).toEqual([stores[0]?.ref]);
    for (const { file, rows } of stores) fs.appendFileSync(path.join(home, file), jsonLines(rows.slice(2)));
    expect(refsOf((await refreshed()).ofCommit(hash))).toEqual([stores[1]?.ref]);
  });

  test('a fork does not take over what it inherited, and a subagent has the prompt of its parent', async () => {
    const { home, shop, cart, session, refreshed } = blameHome();
    const texts = ['Add up the cart and then its tax', ...wrote('a', cart, TOTAL), 'Done'];
    const parent = session(2, 10, texts);
    session(1, 10, [...texts, 'Something else', 'Fine'], { extra: { forkedFrom: { sessionId: parent.id } } });
    const helper = claudeSubagent(parent, 3, [
      'Write the function for the sales tax',
      ...wrote('b', cart, TAX),
    ]);
    writeFiles(home, helper.files);
    writeFiles(shop, { 'src/cart.ts': TOTAL + TAX });
    expect((await refreshed()).ofFile('src/cart.ts').sessions).toMatchObject([
      { ref: parent.ref },
      { ref: helper.ref, prompt: 'Write the function for the sales tax', earlierPrompt: texts[0] },
    ]);
  });

  test('in a plain folder, and in unsaved text', async () => {
    const { home, session, refreshed } = blameHome();
    const file = path.join(home, 'plain', 'tax.ts');
    const { ref } = session(1, 1, ['Tax', ...wrote('a', file, TAX)], { cwd: path.dirname(file) });
    writeFiles(home, { 'plain/tax.ts': 'nothing yet\n' });
    const { history } = await refreshed();
    expect(history.blame({ file }, { cwd: home }).sessions).toEqual([]);
    expect(refsOf(history.blame({ file, text: `\n${TAX}`, from: 2, to: 2 }, { cwd: home }).sessions)).toEqual(
      [ref],
    );
  });

  test('blocks that many sessions added in any order each keep their own', async () => {
    let seed = 7;
    const random = (below) => (seed = (seed * 48_271) % 2_147_483_647) % below;
    const { cart, session, commit, refreshed } = blameHome();
    const blocks: { text: string; ref: string | null }[] = [];
    for (let n = 1; n <= 20; n++) {
      const text = `function step${n}(order) {\n  if (!order) return null;\n  return order.field${random(1e6)} * ${n};\n}\n`;
      const ref = random(4) > 0 ? session(n, n, [`Step ${n}`, ...replaced('a', cart, '', text)]).ref : null;
      blocks.splice(random(blocks.length + 1), 0, { text, ref });
    }
    commit(30, 'All', { 'src/cart.ts': blocks.map(({ text }) => text).join('') });
    expect((await refreshed()).authors('src/cart.ts')).toEqual(blocks.flatMap(({ ref }) => times(4, ref)));
  });
});

describe('commits', () => {
  test('a rebase, an amendment, a squash and a merge keep their sessions', async () => {
    const { shop, cart, session, commit, refreshed } = blameHome();
    git(shop, 'switch', '-c', 'topic');
    const first = session(1, 1, ['Total', ...wrote('a', cart, TOTAL)]);
    commit(2, 'Total', { 'src/cart.ts': TOTAL });
    const second = session(2, 3, ['Tax', ...wrote('b', `${shop}/src/tax.ts`, TAX)]);
    commit(4, 'Total and tax', { 'src/tax.ts': TAX }, '--amend');
    git(shop, 'switch', 'main');
    const byHand = commit(5, 'Notes', { 'notes.md': 'Written by a person, with no agent at hand.\n' });
    git(shop, 'rebase', 'main', 'topic');
    git(shop, 'switch', '-c', 'merged', 'main');
    git(shop, 'merge', '--no-ff', '--no-edit', 'topic');
    git(shop, 'switch', 'main');
    git(shop, 'merge', '--squash', 'topic');
    commit(50, 'Prices (#7)');
    const { ofCommit } = await refreshed();
    for (const name of ['topic', 'merged', 'main'])
      expect(refsOf(ofCommit(name)).sort()).toEqual([first.ref, second.ref]);
    expect(ofCommit(byHand)).toEqual([]);
  });

  test('a deletion has its session, and reformatting by hand has none', async () => {
    const { cart, session, commit, refreshed } = blameHome();
    session(1, 1, ['Both', ...wrote('a', cart, TOTAL + TAX)]);
    commit(2, 'Both', { 'src/cart.ts': TOTAL + TAX });
    const remover = session(2, 3, ['No tax', ...replaced('b', cart, TAX, '')]);
    commit(4, 'Remove', { 'src/cart.ts': TOTAL });
    commit(5, 'Tabs', { 'src/cart.ts': TOTAL.replaceAll('  ', '\t') });
    const { ofCommit } = await refreshed();
    expect([ofCommit('HEAD~'), ofCommit('HEAD')].map(refsOf)).toEqual([[remover.ref], []]);
  });

  test('without edits, a hash, a subject, a plan or a pull request tells', async () => {
    const { home, session, commit, refreshed } = blameHome();
    const subjects = [
      'Bump',
      'Fix lint',
      'Generate the client from the new schema',
      'Update every dependency of the shop (#7)',
    ];
    const hashes = subjects.map((subject, at) => commit(at + 1.1, subject, { lock: `${at}` }));
    const short = hashes[0]?.slice(0, 7);
    const stores = [
      session(1, 1, ['Go', ...ran('a', 'git commit -a', `[main ${short}] Bump`)]),
      session(2, 2, ['Go', ...ran('a', 'git commit -qm "Fix lint"', '')]),
      session(3, 2, ['Go', claudeCall('a', 'Task', { prompt: `Then: git commit -m "${subjects[2]}"` })]),
      session(4, 2, ['Go', ...ran('a', 'gh pr create --title "Update every dependency of the shop"', '')]),
    ];
    const again = commit(9, 'Fix lint', { lock: 'again' });
    const { ofCommit, history } = await refreshed();
    expect(hashes.map((hash) => ofCommit(hash).map((one) => [one.ref, ...kindsOf(one)]))).toEqual(
      ['hash', 'subject', 'plan', 'pull-request'].map((kind, at) => [[stores[at]?.ref, kind]]),
    );
    expect(ofCommit(again)).toEqual([]);
    expect(refsOf(history.blame({ commit: hashes[0]! }, { cwd: home }).sessions)).toEqual([stores[0]?.ref]);
  });

  test('the same subject on a later commit is not the one that a session made', async () => {
    const { session, commit, refreshed } = blameHome();
    const own = commit(1.01, 'Fix lint', { lock: '1' });
    session(1, 1, ['Go', ...ran('a', 'git commit -am "Fix lint"', `[main ${own.slice(0, 7)}] Fix lint`)]);
    commit(1.1, 'Fix lint', { lock: '2' });
    expect((await refreshed()).ofCommit('HEAD')).toEqual([]);
  });
});

test('the filters find sessions by commit, line and edited file', async () => {
  const { shop, cart, session, commit, refreshed } = blameHome();
  const writer = session(1, 1, ['Add up the cart', ...wrote('a', cart, TOTAL)]);
  const shell = session(2, 2, ['Tax', ...ran('b', `cat > src/tax.ts <<'EOF'\n${TAX}EOF`, '')]);
  const reader = session(3, 3, ['Explain the cart', claudeCall('c', 'Read', { file_path: cart })]);
  const hash = commit(4, 'Both', { 'src/cart.ts': TOTAL, 'src/tax.ts': TAX }).slice(0, 8);
  const { history, ofCommit } = await refreshed();
  const found = (query) => history.search(query, { cwd: shop }).sessions;

  expect(refsOf(found('edited:cart.ts'))).toEqual([writer.ref]);
  expect(refsOf(found('edited:./src'))).toEqual([shell.ref, writer.ref]);
  expect(refsOf(found('file:cart.ts -edited:cart.ts'))).toEqual([reader.ref]);
  expect(refsOf(found(`commit:${hash}`))).toEqual(refsOf(ofCommit(hash)));
  expect(refsOf(found(`commit:${hash} "add up"`))).toEqual([writer.ref]);
  expect(refsOf(found('-commit:HEAD'))).toEqual([reader.ref]);
  expect(found('commit:0000000')).toEqual([]);
  expect(found('blame:src/cart.ts:2')).toMatchObject([
    { ref: writer.ref, messageId: writer.rows[1].uuid, snippet: 'Add up the cart' },
  ]);
  expect(() => found('blame:src/none.ts')).toThrow('There is no file');
});

test('the thread tool masks secrets, and keeps to its project', async () => {
  const { home, shop, cart, session, commit, refreshed } = blameHome();
  const token = `ghp_${'aB3d'.repeat(9)}`;
  const own = session(1, 1, [`Add up the cart, with ${token}`, ...wrote('a', cart, TOTAL)]);
  session(2, 1, ['A walrus', ...wrote('b', cart, TAX)], { cwd: home });
  commit(2, 'Both', { 'src/cart.ts': TOTAL + TAX });
  writeFiles(home, { 'outside.ts': TOTAL });
  fs.symlinkSync(path.join(home, 'outside.ts'), path.join(shop, 'link.ts'));
  const { history } = await refreshed();
  const scope = { history, folder: shop, allProjects: false, transcript: (ref) => history.transcript(ref) };

  for (const request of [{ file: 'src/cart.ts' }, { commit: 'HEAD' }]) {
    const text = blameThread(scope, request);
    expect(text).toContain(`Message id: ${own.rows[1].uuid}`);
    expect(text).not.toMatch(/aB3d|walrus/);
  }
  expect(blameThread(scope, { file: 'src/cart.ts:7' })).toMatch(/^Unknown/);
  expect(blameThread({ ...scope, allProjects: true }, { file: 'src/cart.ts:7' })).toContain('walrus');
  for (const file of ['../outside.ts', 'link.ts'])
    expect(() => blameThread(scope, { file })).toThrow('must lie in');
  expect(() => findThread(scope, { query: 'blame:../outside.ts' })).toThrow('blame_thread');
});

test('deleting a session leaves nothing of its edits and commits', async () => {
  const { home, shop, session, refreshed } = blameHome();
  const texts = [
    'Go',
    ...wrote('a', `${shop}/quokka.ts`, TAX),
    ...ran('b', 'git commit -a', '[main abcdef0123] Tax'),
  ];
  const { ref } = session(1, 1, texts, { start: hour(1) });
  writeFiles(shop, { 'quokka.ts': TAX });
  const { history, authors } = await refreshed();
  expect(authors('quokka.ts')).toEqual(times(4, ref));

  cliIn(home, WITH_GIT).json('delete', ref, '--yes');
  expect(authors('quokka.ts')).toEqual(times(4, null));
  for (const table of ['edits', 'commits', 'late_results'])
    expect(storageOf(history).index.db.value(`SELECT count(*) FROM ${table}`)).toBe(0);
  expect([tracesOf('quokka', home), tracesOf('abcdef0123', home)]).toEqual([[], []]);
});
