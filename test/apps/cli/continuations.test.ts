import { expect, test } from 'vitest';
import { cliIn } from '../../support/cli.ts';
import { pickerHome } from '../../support/picker.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeStore } from '../../support/stores/claude.ts';

const PLAN = '# Split the ledger\n\nOne table a year.';
const LATER = { start: '2026-03-02T11:00:00Z' };
const PLANNING = ['Think about the yearly ledger', claudeCall('p', 'ExitPlanMode', { plan: PLAN })];
const ACCEPTED = `Implement the following plan:\n\n${PLAN}`;
const planning = claudeStore(1, PLANNING);
const pointer = `\n\n\nIf you need specific details from before exiting plan mode, read: /h/${planning.file}`;
const carriedOn = (prompt) => claudeStore(2, [prompt, 'Split.'], LATER);
const forward = {
  [planning.file]: [...planning.rows, { type: 'continued-in', continuedInSessionId: carriedOn('').id }],
};

test.each([
  ['names its transcript', planning.files, carriedOn(`${ACCEPTED} Edited.${pointer}`).files],
  ['starts from its plan', planning.files, carriedOn(ACCEPTED).files],
  ['is named by it', forward, carriedOn('Go on with the ledger').files],
])('a session that %s continues another, whichever is read first', (_name, earlier, later) => {
  const { ref } = carriedOn('');
  for (const [first, second] of [
    [earlier, later],
    [later, earlier],
  ]) {
    const home = scratchHome(first);
    const { json, run } = cliIn(home);
    json('refresh');
    writeFiles(home, second);
    expect(json('show', ref)).toMatchObject({
      session: { parent: planning.ref, relation: 'continuation', firstOwnPrompt: null },
      links: [{ direction: 'continues', ref: planning.ref }],
    });
    expect(run('show', planning.ref).stdout).toContain(`Continued in ${ref}: `);
  }
});

test('the picker shows each in the preview of the other', async () => {
  const { opened } = pickerHome((session) => [session(1, PLANNING), session(2, [ACCEPTED, 'Split.'], LATER)]);
  const picker = await opened();
  await picker.waitFor('Continues: Think about the yearly ledger');
  picker.type('\x1b[B');
  await picker.waitFor('Continued in: ');
  expect(picker.screen()).not.toContain('Continues: ');
});

test('doctor counts the kinds of record that a reader does not know', () => {
  const rows = [...planning.rows, { type: 'novel' }, { type: 'novel' }, { type: 'file-history-snapshot' }];
  const { json, run } = cliIn(scratchHome({ [planning.file]: rows }));
  expect(json('doctor').unknownKinds).toEqual([{ agent: 'claude', kind: 'novel', records: 2, sessions: 1 }]);
  expect(run('doctor').stdout).toContain('claude: novel, 2 records in 1 session');
});
