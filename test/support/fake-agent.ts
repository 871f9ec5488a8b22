import fs from 'node:fs';
import path from 'node:path';

/**
 * Puts a program on a scratch home's PATH that notes how it was started, and then runs `script`.
 * Returns a function that gives those notes.
 */
export function fakeAgent(home, name, script = '') {
  const log = path.join(home, `${name}.runs`);
  const program = `#!${process.execPath}
const run = { args: process.argv.slice(2), cwd: process.cwd(), env: process.env };
require('node:fs').appendFileSync(${JSON.stringify(log)}, JSON.stringify(run) + '\\n');
${script}
`;
  fs.mkdirSync(path.join(home, 'bin'), { recursive: true });
  fs.writeFileSync(path.join(home, 'bin', name), program, { mode: 0o755 });
  fs.writeFileSync(log, '');
  return () =>
    fs
      .readFileSync(log, 'utf8')
      .split('\n')
      .filter(Boolean)
      .map((line) => JSON.parse(line));
}

/** The same notes without the arguments that give an agent the thread tools. */
export const withoutTools = (runs) => () =>
  runs().map((run) => ({
    ...run,
    args: run.args.slice(run.args.findIndex((arg) => /mcp[-_]/.test(arg)) + 1),
  }));
