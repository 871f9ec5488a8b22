// Claude Code and Codex as Claude's desktop app and Xcode run them.
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { findAgent } from '../../../src/core/agents/agents.ts';
import { claude } from '../../../src/core/agents/claude/claude.ts';
import { cliIn } from '../../support/cli.ts';
import { readStore } from '../../support/read-store.ts';
import { scratchHome, writeFiles } from '../../support/scratch.ts';
import { claudeStore, claudeSubagent } from '../../support/stores/claude.ts';
import { codexStore } from '../../support/stores/codex.ts';

const DESKTOP = '.config/Claude/local-agent-mode-sessions/account/organisation/local_1';
const XCODE = 'Library/Developer/Xcode/CodingAssistant';
const TEXTS = ['Fix the tax', 'Fixed.'];

const moved = (files, from, to) =>
  Object.fromEntries(Object.entries(files).map(([name, content]) => [name.replace(from, to), content]));

test("a desktop session has the app's title and folder, and its subagents", () => {
  const store = claudeStore(1, TEXTS, { cwd: '/sessions/calm-otter', root: `${DESKTOP}/.claude` });
  const subagent = claudeSubagent(store, 2, ['Look around', 'Looked.']);
  const details = { title: 'VAT', userSelectedFolders: ['/home/dev/shop'] };
  expect(
    readStore(claude, scratchHome({ ...store.files, ...subagent.files, [`${DESKTOP}.json`]: details })),
  ).toMatchObject([
    { id: store.id, title: 'VAT', prompts: [TEXTS[0]], facts: { cwd: '/home/dev/shop' } },
    { id: subagent.id, facts: { cwd: '/home/dev/shop', parent: store.id } },
  ]);
});

test("a session that is in the terminal program's store too is listed once", () => {
  const { ref, files } = claudeStore(1, TEXTS);
  const copies = [`${DESKTOP}/.claude`, `${XCODE}/ClaudeAgentConfig`].map((to) =>
    moved(files, '.claude', to),
  );
  expect(cliIn(scratchHome(Object.assign({}, files, ...copies))).json('list').sessions).toMatchObject([
    { ref },
  ]);
});

test.each([
  ['claude', `${DESKTOP}/.claude`, claudeStore],
  ['claude', `${XCODE}/ClaudeAgentConfig`, claudeStore],
  ['codex', `${XCODE}/codex`, codexStore],
])(
  "%s in %s is not resumed by id, and goes on in a copy in the program's own store",
  (agent, root, build) => {
    const home = scratchHome();
    const { id, files } = build(1, TEXTS, { cwd: home });
    writeFiles(home, { ...moved(files, `.${agent}`, root), [`bin/${agent}`]: '#!/bin/sh\necho "$@"\n' });
    fs.chmodSync(path.join(home, 'bin', agent), 0o755);
    const cli = cliIn(home);
    expect(cli.run('resume', `${agent}:${id}`)).toMatchObject({
      stdout: '',
      stderr: expect.stringContaining('does not look'),
    });
    const { status, stdout } = cli.run('fork', `${agent}:${id}`);
    expect([status, stdout.includes(id)]).toEqual([0, false]);
    const copied = readStore(findAgent(agent), home).filter((session) => session.id !== id);
    expect(copied).toMatchObject([{ format: findAgent(agent).formats[0].name, prompts: [TEXTS[0]] }]);
    expect(stdout).toContain(copied[0].id);
  },
);
