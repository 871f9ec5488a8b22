import { createHash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { cliIn } from '../../support/cli.ts';
import { scratchFolder, writeFiles } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore, claudeSubagent } from '../../support/stores/claude.ts';

/** Text that does not compress away, the same for the same name. */
const noise = (name, bytes) =>
  createHash('shake256', { outputLength: bytes / 2 })
    .update(name)
    .digest('hex')
    .replaceAll('0', ' ');

/** A session whose prompts have `said<n>x` and whose tool output has `ran<n>x`. */
export const workSession = (n, { turns = 2, outputBytes = 2000, ...options } = {}) =>
  claudeStore(
    n,
    Array.from({ length: turns }, (_, turn) => [
      `said${n}x in turn ${turn}`,
      claudeCall(`call${turn}`, 'Bash', { command: 'make' }),
      claudeResult(`call${turn}`, `ran${n}x ${noise(`${n} ${turn}`, outputBytes)}`),
      `Done with turn ${turn}.`,
    ]).flat(),
    options,
  );

/** A `workSession` with a side file and two subagents. */
export function familySession(n, options) {
  const parent = workSession(n, options);
  const helpers = [1, 2].map((at) =>
    claudeSubagent(parent, n * 100 + at, [`said${n}x to a helper`, 'Helped.']),
  );
  const spilled = { [parent.file.replace(/\.jsonl$/, '/tool-results/long.txt')]: noise('spilled', 4000) };
  return { ...parent, files: filesOf([parent, ...helpers, { files: spilled }]) };
}

export const filesOf = (stores) => Object.assign({}, ...stores.map(({ files }) => files));

export const wordsOf = (count) =>
  Array.from({ length: count }, (_, n) => [`said${n + 1}x`, `ran${n + 1}x`]).flat();

/** Its session `only` is renamed and exists only in the library. */
export function keptHome(others = [], home = scratchFolder()) {
  const only = workSession(1);
  writeFiles(home, filesOf([only, ...others]));
  const cli = cliIn(home);
  cli.json('rename', only.ref, 'Only here');
  fs.rmSync(path.join(home, only.file));
  cli.json('refresh');
  return { home, cli, only };
}
