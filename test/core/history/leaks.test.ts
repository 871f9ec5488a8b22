import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseQuery } from '../../../src/core/search/query/parse.ts';
import { snippetAt } from '../../../src/core/search/rank/snippet.ts';
import { SECRET_RULES } from '../../../src/core/session/secrets/rules.ts';
import { sightingsIn } from '../../../src/core/session/secrets/sightings.ts';
import { cliIn } from '../../support/cli.ts';
import { scratchHome } from '../../support/scratch.ts';
import { claudeStore } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';
import { ran } from '../../support/work.ts';

const TOKEN = `ghp_${'Zq7xK2mW9v'.repeat(4).slice(0, 36)}`;
const PASSWORD = 'Wm4tR8zzQp1';

test('one secret is listed once, with each session and file that holds it, and its value nowhere', () => {
  const first = claudeStore(1, [
    'Read the settings',
    ...ran('c', 'cat .env', `A=1\nDB_PASSWORD=${PASSWORD}\nT=${TOKEN}`),
  ]);
  const second = codexStore(2, [`Log in with ${TOKEN}`, 'Done.'], { start: '2026-04-01T10:00:00Z' });
  const clean = claudeStore(3, ['Use $GITHUB_TOKEN', 'Used.']);
  const spilled = first.file.replace('.jsonl', '/tool-results/big.txt');
  const home = scratchHome({
    ...first.files,
    ...second.files,
    ...clean.files,
    [spilled]: `export X=${TOKEN}\n`,
  });
  const { json, run } = cliIn(home);
  const report = json('secrets');
  expect(report).toMatchObject({
    scanned: 3,
    problems: [],
    secrets: [
      {
        kind: 'GitHub',
        masked: 'ghp_[masked]',
        sessions: [
          { ref: second.ref, files: [path.join(home, second.file)] },
          {
            ref: first.ref,
            messageId: first.rows[1].uuid,
            files: [first.file, spilled].map((file) => path.join(home, file)),
          },
        ],
      },
      { kind: 'Assignments', masked: 'DB_PASSWORD=[masked]', sessions: [{ ref: first.ref }] },
    ],
  });
  const { stdout, stderr } = run('secrets');
  expect(stdout).toContain(`~/${first.file}`);
  expect(stderr).toContain('2 secrets in 2 of 3 sessions');
  expect(stdout + JSON.stringify(report)).not.toMatch(/Zq7|Wm4/);
  expect(json('secrets', 'agent:codex')).toMatchObject({ scanned: 1, secrets: [{ kind: 'GitHub' }] });
});

test("a secret that was taken out of the agent's file, or went with it, is still in Rethread's copy", () => {
  const [edited, removed] = [1, 2].map((n) => claudeStore(n, ['Log in', `Using ${TOKEN}`]));
  const home = scratchHome({ ...edited.files, ...removed.files });
  const { json } = cliIn(home);
  json('refresh');
  const file = path.join(home, edited.file);
  fs.writeFileSync(file, fs.readFileSync(file, 'utf8').replace(TOKEN, 'nothing'));
  fs.rmSync(path.join(home, removed.file));
  json('refresh');
  expect(json('secrets').secrets).toMatchObject([{ sessions: [{ files: [] }, { files: [] }] }]);
});

test('every kind is found in a record, also in JSON within a string, and shows no more than its prefix', () => {
  for (const { kind, sample } of SECRET_RULES) {
    const text = `${sample.before ?? ''}${sample.secret}${sample.after ?? ''}`;
    for (const record of [{ output: text }, { arguments: JSON.stringify({ cmd: text }) }]) {
      const [found] = sightingsIn(record);
      expect(found?.value, kind).toContain(sample.secret.trim().slice(-8));
      expect(found?.masked, kind).not.toContain(sample.secret.trim().slice(-6));
    }
  }
  expect(sightingsIn({ output: `  - Token: gho_${'*'.repeat(36)}` })).toEqual([]);
  expect(sightingsIn({ input: { password: PASSWORD } })).toMatchObject([{ value: PASSWORD }]);
});

test('a snippet masks a secret wherever it is cut, unless the query names it', () => {
  const snippetOf = (text, query, word = query) =>
    snippetAt(text, text.indexOf(word), parseQuery(query).terms);
  const isMasked = (gap, isBefore) => {
    const between = ' so'.repeat(gap);
    const { snippet, highlights } = snippetOf(
      isBefore ? `${TOKEN}${between} heron` : `heron${between} ${TOKEN}`,
      'heron',
    );
    expect(snippet).not.toMatch(/Zq7|mW9|xK2/);
    expect(snippet.slice(...highlights[0])).toBe('heron');
  };
  fc.assert(fc.property(fc.nat(70), fc.boolean(), isMasked), { seed: 1 });
  const text = `Set DB_PASSWORD=${PASSWORD} and ${TOKEN} now`;
  expect(snippetOf(text, 'ghp_').snippet).toBe('Set DB_PASSWORD=[masked] and [masked] now');
  expect(snippetOf(text, TOKEN).snippet).toContain(`[masked] and ${TOKEN}`);
  expect(snippetOf(text, PASSWORD).snippet).toContain(`${PASSWORD} and [masked]`);
});
