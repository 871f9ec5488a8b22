import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { lacks, pickerHome } from '../../support/picker.ts';
import { KEYS } from '../../support/terminal.ts';
import { cartFix, ran } from '../../support/work.ts';

const READ = '\x0f';
const filler = (name) => Array.from({ length: 40 }, (_, at) => `${name} ${at + 1}.`);

test('with no query the preview is the outline, and the reader jumps from it', async () => {
  const picker = await pickerHome((session, { shop }) => [
    session(1, [...cartFix(shop), ...filler('Later')]),
  ]).opened();
  await picker.waitFor(/reply +Later 40\./);
  picker.type(`${READ}og`);
  await picker.waitFor(/▌ 1 .*Round the cart total[^]*edited +src\/cart\.ts[^]*commit +1a2b3c4 Round totals/);
  picker.type(`]j${KEYS.enter}`);
  await picker.waitFor(/messages\n[^\n]*\n.*▸ Bash +git commit/);
  picker.type('[[');
  await picker.waitFor('Prompt 1 of 22');
  expect(picker.screen()).toContain('Totals now round half to even.');
  picker.type('[');
  await picker.waitFor('No earlier prompt');
});

test('the reader finds a text, also in folded output, and steps round its matches', async () => {
  const output = [...filler('Line'), 'a walrus in the output', ...filler('More')].join('\n');
  const picker = await pickerHome((session) => [
    session(1, [
      'Start',
      'The first Walrus.',
      ...filler('Mid'),
      'Run',
      ...ran('c', 'make', output),
      'Done',
      ...filler('End'),
    ]),
  ]).opened();
  picker.type(`${READ}/walrus${KEYS.enter}`);
  await picker.waitFor(/The first Walrus[^]*Message 1 of 2 with "walrus"/);
  picker.type('n');
  await picker.waitFor(/a walrus in the output[^]*Message 2 of 2/);
  picker.type('n');
  await picker.waitFor('Message 1 of 2');
  picker.type(`/zebra${KEYS.enter}`);
  await picker.waitFor('No match for "zebra"');
  picker.type('q');
  await picker.waitFor(lacks('No match'));
  expect(picker.screen()).toContain('Search every session');
});

test('the work log, the scan for secrets and the cost lead into sessions', async () => {
  const token = `ghp_${'Zq7xK2mW9v'.repeat(4).slice(0, 36)}`;
  const picker = await pickerHome((session, { shop }) => [
    session(1, [...filler('Before'), `Use ${token}`, ...filler('After')]),
    session(2, [...cartFix(shop), ...filler('Later')], {
      start: new Date(Date.now() - 60_000).toISOString(),
    }),
  ]).opened();
  picker.type('\tL3');
  await picker.waitFor(/Work log: 7 days[^]*asked +Ship it/);
  picker.type('3');
  await picker.waitFor(/messages\n You .*\n Ship it/);
  picker.type('qS');
  await picker.waitFor(/1 secret in 1 of 2 sessions[^]*GitHub: ghp_\[masked\]/);
  picker.type(KEYS.enter);
  await picker.waitFor(/messages\n You .*\n Use ghp_/);
  picker.type('q$3');
  await picker.waitFor(/All time: [^]*A subscription is not billed/);
});

test('a period without work shows the last day before it', async () => {
  const picker = await pickerHome((session) => [session(1, cartFix())]).opened();
  picker.type('\tL1');
  await picker.waitFor(/Work log: 2026-03-01[^]*No work in this period[^]*asked +Ship it/);
});

test('part of a session is exported by the numbers of its outline', async () => {
  const { opened, shop } = pickerHome((session) => [session(1, cartFix())]);
  const picker = await opened();
  picker.type(`\te511`);
  await picker.waitFor('Which messages?');
  picker.type(`6-${KEYS.enter}`);
  await picker.waitFor('Export to');
  picker.type(`\x15part.md${KEYS.enter}`);
  await picker.waitFor('Exported to');
  const text = fs.readFileSync(path.join(shop, 'part.md'), 'utf8');
  expect(text).toMatch(/6 to 9 of 9[^]*Ship it[^]*up for review/);
  expect(text).not.toMatch(/half to even|git commit/);
});
