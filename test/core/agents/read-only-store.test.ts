import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { BIN, cleanEnv } from '../../support/cli.ts';
import { scratchHome } from '../../support/scratch.ts';
import { hermesStore } from '../../support/stores/hermes.ts';

/** Root is bound by permissions only without its capabilities. */
const AS_USER =
  process.getuid?.() === 0 ? ['/usr/bin/setpriv', '--bounding-set=-all', '--inh-caps=-all'] : [];

test.skipIf(AS_USER[0] && !fs.existsSync(AS_USER[0]))(
  'a database in WAL mode is read from a folder that cannot be written, such as a backup',
  () => {
    const store = hermesStore(1, ['hello', 'hi']);
    const home = scratchHome(store.files);
    const folder = path.join(home, '.hermes');
    const [program, ...args] = [...AS_USER, process.execPath, BIN, 'list', '--json'];
    fs.chmodSync(folder, 0o500);
    const { stdout, stderr } = spawnSync(program, args, { env: cleanEnv(home), cwd: home, encoding: 'utf8' });
    fs.chmodSync(folder, 0o700);
    expect(stderr).toBe('');
    expect(JSON.parse(stdout).sessions).toMatchObject([{ id: store.id }]);
  },
);
