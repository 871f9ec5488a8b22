// Prepares what needs the network, then runs measure.ts without it.
import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { BUNDLE_FOLDER, PACKAGE_ROOT } from '../src/core/base/build.ts';
import { messageOf } from '../src/core/base/errors.ts';
import { isCorpus } from './corpus/corpus.ts';
import { generateCorpus } from './corpus/generate.ts';
import type { Job } from './measure.ts';
import { type Options, parseOptions } from './options.ts';
import { installPeers } from './peers/install.ts';

async function prepare(options: Options, scratch: string): Promise<Job> {
  const { sessions, seed, runs, only, corpus = path.join(scratch, 'corpus') } = options;
  const needsPeers = options.peers && (only.includes('indexing') || only.includes('ranking'));
  const peers = needsPeers ? installPeers() : undefined;
  if (isCorpus(corpus)) return { scratch, corpus, runs, only, peers };
  if (fs.existsSync(corpus) && fs.readdirSync(corpus).length > 0)
    throw new Error(`${corpus} is neither empty nor a whole corpus.`);
  console.error(`Generating ${sessions} sessions…`);
  await generateCorpus(corpus, sessions, seed);
  return { scratch, corpus, seed, runs, only, peers };
}

async function main(options: Options): Promise<number> {
  const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'rethread-bench-'));
  process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true, maxRetries: 5 }));
  for (const signal of ['SIGINT', 'SIGTERM']) process.on(signal, () => process.exit(1));
  const job = JSON.stringify(await prepare(options, scratch));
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

main(parseOptions()).then(
  (status) => (process.exitCode = status),
  (error: unknown) => {
    console.error(messageOf(error));
    process.exitCode = 1;
  },
);
