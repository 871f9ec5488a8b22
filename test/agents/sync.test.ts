import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { git } from '../support/repository.ts';
import { scratchFolder } from '../support/scratch.ts';
import { goOn, heard, LATER, NEXT, WHOLE_MEMORY, withSession } from './support/carrying-on.ts';
import { openSandbox } from './support/sandbox.ts';
import type { SetupName } from './support/setups.ts';

test.each(['claude', 'codex'])(
  '%s: a session goes to another machine and back, with every turn',
  async (name: SetupName) => {
    const { sandbox: laptop, ref } = await withSession(name);
    const box = await openSandbox(name);
    git(laptop.project, 'commit', '--allow-empty', '--message=Start');
    git(box.project, 'pull', laptop.project, 'main');
    const [store, keyFile] = [path.join(scratchFolder(), 'store'), path.join(box.home, 'key')];
    const run = async (sandbox, ...args) => {
      const { code, stdout, stderr } = await sandbox.run(['rethread', 'sync', ...args]);
      expect(code, stderr).toBe(0);
      return stdout;
    };
    await run(laptop, 'setup', store, '--name', 'laptop');
    fs.writeFileSync(keyFile, await run(laptop, 'key'));
    await run(box, 'setup', store, '--key-file', keyFile, '--name', 'box');
    await run(laptop);
    // The first machine is switched off.
    fs.renameSync(laptop.home, `${laptop.home}.off`);
    await run(box);

    const there = await goOn(box, name, box.terminal(['rethread', 'resume', ref], box.home), LATER);
    const earlier = [...WHOLE_MEMORY.slice(0, -1), `user: ${LATER.prompt}`];
    expect(heard(there)).toEqual(earlier);
    await box.killAll();
    expect((await box.rethread('list')).sessions).toMatchObject([{ ref, cwd: box.project, machine: null }]);
    await run(box);

    fs.renameSync(`${laptop.home}.off`, laptop.home);
    await run(laptop);
    const back = await goOn(laptop, name, laptop.terminal(['rethread', 'resume', ref], laptop.home));
    expect(heard(back)).toEqual([...earlier, `assistant: ${LATER.reply}`, `user: ${NEXT.prompt}`]);
    await laptop.killAll();
    await run(laptop);
    expect((await laptop.rethread('list')).sessions).toMatchObject([{ cwd: laptop.project, machine: null }]);
    fs.renameSync(laptop.home, `${laptop.home}.off`);
    await run(box);
    expect((await box.rethread('list')).sessions).toMatchObject([{ cwd: box.project, machine: 'laptop' }]);
  },
);
