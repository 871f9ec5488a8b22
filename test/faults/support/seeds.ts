import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { scratchFolder } from '../../support/scratch.ts';

const VITEST = path.resolve(import.meta.dirname, '../../../node_modules/vitest/vitest.mjs');

export const filesIn = (folder) =>
  fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .sort()
    .map((name) => path.join(folder, name))
    .filter((file) => fs.lstatSync(file).isFile());

/** The folders' own names are random, so they are ordered by what is in them. */
const shapeOf = (folder) =>
  createHash('md5')
    .update(
      filesIn(folder)
        .map((file) => `${path.relative(folder, file)} ${fs.statSync(file).size}`)
        .join(),
    )
    .digest('hex');

/** Runs the readers' own tests, and gives the stores of each format that they read. */
export function collectSeeds() {
  const seeds = scratchFolder();
  execFileSync(process.execPath, [VITEST, 'run', '--project=quick', '--no-isolate', 'test/core/agents/'], {
    env: { PATH: process.env.PATH, HOME: scratchFolder(), RETHREAD_TEST_SEEDS: seeds },
  });
  return (agent, format) => {
    const folder = path.join(seeds, agent.name, format.name);
    const stores = fs.existsSync(folder) ? fs.readdirSync(folder).map((name) => path.join(folder, name)) : [];
    const byShape = new Map(stores.map((store) => [shapeOf(store), store]));
    return [...byShape.keys()].sort().map((shape) => byShape.get(shape));
  };
}
