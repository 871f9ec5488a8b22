import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { cliIn } from '../support/cli.ts';
import { filesIn } from '../support/machines.ts';
import { scratchHome, writeFiles } from '../support/scratch.ts';
import { claudeStore } from '../support/stores/claude.ts';
import { codexStore } from '../support/stores/codex.ts';
import { STORES } from './support/servers.ts';

test.for(STORES)('two machines share one history through %s', async ([, start]) => {
  const { place, env, folder } = await start();
  const [doomed, growing] = [claudeStore(1, ['wombat', 'yes']), claudeStore(2, ['marmot', 'yes'])];
  const other = codexStore(3, ['quokka', 'yes']);
  const homes = [scratchHome({ ...doomed.files, ...growing.files }), scratchHome(other.files)];
  const [laptop, box] = homes.map((home) => cliIn(home, env));
  const setUp = laptop.run('sync', 'setup', place, '--name', 'laptop');
  expect(setUp).toMatchObject({
    status: 0,
    stderr: expect.stringMatching(/will leave[^]*cannot be replaced/),
  });
  expect(laptop.json('sync')).toMatchObject({ sent: 2, problems: [] });
  const key = laptop.run('sync', 'key').stdout;
  writeFiles(homes[1], { key });
  expect(box.run('sync', 'setup', place)).toMatchObject({
    status: 2,
    stderr: expect.stringContaining('--key-file'),
  });
  expect(box.run('sync', 'setup', place, '--key-file', 'key', '--name', 'box').status).toBe(0);
  expect(box.json('sync')).toMatchObject({ sent: 1, received: 2 });
  expect(box.run('search', 'marmot').stdout).toContain('on laptop');

  box.json('rename', growing.ref, 'Marmot plans');
  box.json('delete', doomed.ref, '--yes');
  box.json('sync');
  writeFiles(homes[0], claudeStore(2, ['marmot', 'yes', 'pangolin']).files);
  expect(laptop.json('sync')).toMatchObject({ sent: 1, received: 1, deleted: 1 });
  // As the hourly service runs it, with none of the AWS variables.
  expect(cliIn(homes[1], { PATH: env.PATH }).run('sync', '--background').status).toBe(0);
  for (const one of [laptop, box]) {
    expect(
      one
        .json('list')
        .sessions.map(({ ref }) => ref)
        .sort(),
    ).toEqual([growing.ref, other.ref]);
    expect(one.json('search', 'pangolin').sessions).toMatchObject([{ title: 'Marmot plans' }]);
  }
  expect(box.run('sync', 'status').stdout).toMatch(
    /box \(this machine\) +synced .*nothing waiting\n +laptop +seen /,
  );
  const stored = filesIn(folder).map((file) => file + fs.readFileSync(path.join(folder, file), 'latin1'));
  expect(stored.length).toBeGreaterThan(5);
  expect(stored.join()).not.toMatch(
    new RegExp(`marmot|quokka|claude|codex|${growing.id}|${key.trim()}`, 'i'),
  );
});
