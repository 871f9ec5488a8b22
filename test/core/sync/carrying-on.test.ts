import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { carryOut } from '../../../src/core/continuity/carry-out.ts';
import { planFor } from '../../../src/core/continuity/planning.ts';
import { machines, syncAll } from '../../support/machines.ts';
import { git, makeRepository } from '../../support/repository.ts';
import { jsonLines, writeFiles } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';

const resumePlan = ({ history, home }, ref, cwd = home) =>
  planFor(history.seenBy({ env: history.env, cwd }), { action: 'resume', ref, open: 'none' });

async function twoClones() {
  const [laptop, box] = await machines('laptop', 'box');
  const there = makeRepository(path.join(laptop.home, 'code/shop'), { 'web/cart.ts': '' });
  const here = path.join(box.home, 'storefront');
  git(box.home, 'clone', there, here);
  return { laptop, box, there, here };
}

test('there and back again is one conversation, in each machine’s own clone', async () => {
  const { laptop, box, there, here } = await twoClones();
  const texts = ['one', 'first', 'two', 'second'];
  const session = claudeStore(1, texts.slice(0, 2), { cwd: path.join(there, 'web') });
  laptop.write(session);
  laptop.history.marks.set(session.ref, { title: 'Cart', favorite: true });
  await syncAll(laptop, box);
  const plan = resumePlan(box, session.ref, here);
  expect(plan).toMatchObject({
    continuity: 'native',
    ref: session.ref,
    cwd: path.join(here, 'web'),
    obstacle: null,
  });
  await carryOut(box.history, plan);
  expect(box.history.session(session.ref)).toMatchObject({ machine: null, cwd: plan.cwd });
  const { origin } = box.history.locate(session.ref);
  const more = claudeStore(1, texts, { cwd: plan.cwd }).rows.slice(2);
  fs.appendFileSync(path.join(box.home, '.claude', origin.source.key), jsonLines(more));

  await syncAll(box, laptop);
  expect(laptop.history.list()).toMatchObject([{ ref: session.ref, machine: 'box' }]);
  const before = fs.readFileSync(path.join(laptop.home, session.file));
  const back = await carryOut(laptop.history, resumePlan(laptop, session.ref));
  expect(back.cwd).toBe(path.join(there, 'web'));
  expect(fs.readFileSync(path.join(laptop.home, session.file))).toEqual(before);
  await syncAll(laptop, box);
  for (const one of [laptop, box]) {
    expect(one.history.list()).toMatchObject([{ ref: back.ref, title: 'Cart', favorite: true }]);
    expect(one.said(back.ref)).toEqual(texts);
    expect(resumePlan(one, session.ref)).toMatchObject({ continuity: 'native', ref: back.ref });
  }
  expect(resumePlan(box, session.ref).cwd).toBe(plan.cwd);
});

test('the plan says what this machine lacks, and that the other was still running', async () => {
  const { laptop, box, there, here } = await twoClones();
  git(there, 'checkout', '-b', 'rounding');
  git(there, 'commit', '--allow-empty', '-m', 'Round');
  const session = claudeStore(1, ['one', 'yes'], { cwd: there, extra: { gitBranch: 'rounding' } });
  const running = `.claude/sessions/${process.pid}.json`;
  laptop.write(session, { files: { [running]: { pid: process.pid, sessionId: session.id } } });
  await syncAll(laptop, box);
  const warnings = () =>
    resumePlan(box, session.ref, here).warnings.flatMap(({ kind, text }) => (kind === 'machine' ? text : []));
  expect(warnings()).toEqual([
    expect.stringContaining('still running on laptop'),
    'Its branch, rounding, is missing here.',
    expect.stringContaining(
      `Commits are missing here: laptop had rounding at commit ${git(there, 'rev-parse', '--short=7', 'HEAD').trim()}`,
    ),
  ]);
  fs.rmSync(path.join(laptop.home, running));
  await syncAll(laptop, box);
  git(here, 'fetch');
  git(here, 'branch', 'rounding', 'main');
  expect(warnings()).toEqual([expect.stringContaining('The branch here lacks commits')]);
  git(here, 'branch', '--force', 'rounding', 'origin/rounding');
  expect(warnings()).toEqual([]);
});

test('sessions and notes join the same project here, and no folder that only has its name', async () => {
  const { laptop, box, there, here } = await twoClones();
  const session = claudeStore(1, ['one', 'yes'], { cwd: there });
  laptop.write(session);
  laptop.history.notes(laptop.history.projects.of(there)).add('Round half up');
  await laptop.sync();
  fs.rmSync(there, { recursive: true });
  const namesake = makeRepository(path.join(box.home, 'code/shop'), { other: '' });
  const notesIn = (folder) => box.history.notes(box.history.projects.of(folder)).list();
  await box.sync();
  expect(notesIn(namesake)).toEqual([]);
  expect(box.history.session(session.ref).cwd).toBe(there);

  writeFiles(box.home, claudeStore(2, ['local', 'yes'], { cwd: here }).files);
  await box.sync();
  expect(box.history.list({ within: here })).toHaveLength(2);
  expect(notesIn(here)).toMatchObject([{ text: 'Round half up' }]);
});
