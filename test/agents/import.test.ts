import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { scratchFolder } from '../support/scratch.ts';
import { goOn, heard, WHOLE_MEMORY, withSession } from './support/carrying-on.ts';
import { openSandbox } from './support/sandbox.ts';
import type { SetupName } from './support/setups.ts';

test.each(['claude', 'codex'])(
  '%s: a full export resumes natively on another machine, under another path',
  async (name: SetupName) => {
    const { sandbox: here, ref } = await withSession(name);
    const file = path.join(scratchFolder(), 'move.json');
    expect(await here.run(['rethread', 'export', ref, '--full', '--output', file])).toMatchObject({
      code: 0,
    });
    await here.killAll();
    fs.rmSync(here.home, { recursive: true });

    const there = await openSandbox(name);
    await there.rethread('import', file);
    const terminal = there.terminal(['rethread', 'resume', ref]);
    await terminal.waitFor(`1. Work in ${there.project}`, 120_000);
    terminal.press('enter');
    await terminal.waitFor('1. Put it back and resume', 120_000);
    terminal.press('enter');
    const turns = await goOn(there, name, terminal);
    expect(heard(turns)).toEqual(WHOLE_MEMORY);
    expect((await there.rethread('list')).sessions).toMatchObject([
      { ref, cwd: there.project, sourceGone: false },
    ]);
  },
);
