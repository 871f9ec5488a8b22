// Prepares what needs the network, then runs measure.ts without it.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { BUNDLE_FOLDER, PACKAGE_ROOT } from '../src/core/base/build.ts';
import { messageOf } from '../src/core/base/errors.ts';
import type { Job } from './measure.ts';
import { type Options, parseOptions } from './options.ts';
import { installPeers } from './peers/install.ts';

function prepare(options: Options, scratch: string): Job {
  if (options.queries && !options.home) throw new Error('--queries needs --home.');
  if (options.prepare && !options.inputs) throw new Error('--prepare needs --inputs.');
  const needsPeers = options.peers && options.only.some((name) => name === 'indexing' || name === 'ranking');
  return { options, scratch, peers: needsPeers ? installPeers() : undefined };
}

function main(options: Options): number {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'rethread-bench-'));
  process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
  const job = JSON.stringify(prepare(options, scratch));
  const { status } = spawnSync(
    path.join(PACKAGE_ROOT, 'test/support/loopback-only'),
    [process.execPath, path.join(BUNDLE_FOLDER, 'bench-measure.cjs'), job],
    {
      stdio: ['ignore', 'inherit', 'inherit'],
      env: { HOME: scratch, TMPDIR: scratch, PATH: process.env.PATH },
    },
  );
  return status ?? 1;
}

try {
  process.exitCode = main(parseOptions());
} catch (error) {
  console.error(messageOf(error));
  process.exitCode = 1;
}
