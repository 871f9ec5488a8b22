// A kill at a random time mostly hits start-up. What is on disk changes only at system calls, so strace kills at one of those.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { cleanEnv } from '../../support/cli.ts';
import { scratchFolder } from '../../support/scratch.ts';

const CHANGING = '/^(p?writev?(64)?|f(data)?sync|ftruncate|(rename|link|unlink|mkdir)(at2?)?|rmdir)$';
const CALL = /^(\d+) +(\w+)\((.*)/;

/** The calls that change something in the home, each with its number among its thread's calls of that name. */
function changesIn(trace, home) {
  const counts = new Map();
  return trace.split('\n').flatMap((line) => {
    const [, thread, name, rest = ''] = CALL.exec(line) ?? [];
    const nth = (counts.get(thread + name) ?? 0) + 1;
    counts.set(thread + name, nth);
    const file = rest.split(/["<>]/).findLast((piece) => piece.startsWith(home));
    if (!file || /^[12]</.test(rest)) return [];
    const kind = `${name} ${path.basename(file).replace(/^[\w.-]{20,}\.|\d+/g, '')}`;
    return [{ name, nth, kind }];
  });
}

/** Runs Node with these arguments. With a `moment`, it gets SIGKILL as it enters that call. */
export function startTraced(home, args, moment?) {
  const trace = path.join(scratchFolder(), 'trace');
  const kill = moment ? ['-e', `inject=${moment.name}:signal=KILL:when=${moment.nth}`] : [];
  const options = ['-f', '-b', 'execve', '-qq', '-y', '-s0', '-o', trace, '-e', `trace=${CHANGING}`, ...kill];
  const child = spawn('/usr/bin/strace', [...options, process.execPath, ...args], {
    env: cleanEnv(home),
    cwd: home,
  });
  let errors = '';
  child.stdout.resume();
  child.stderr.on('data', (data) => (errors += data));
  const ended = once(child, 'exit').then(([code, signal]) => {
    const isKilled = signal === 'SIGKILL';
    if (!isKilled && code !== 0) throw new Error(`${args.join(' ')} exited ${code}: ${errors}`);
    return { isKilled, changes: changesIn(fs.readFileSync(trace, 'utf8'), home) };
  });
  return { ended, isRunning: () => child.exitCode === null && child.signalCode === null };
}

/** First a kind of call on a kind of file, or writes to a WAL would crowd out every rename. */
export function momentAmong(changes, [kindDraw, callDraw]) {
  const kinds = [...new Set(changes.map(({ kind }) => kind))].sort((a, b) => a.localeCompare(b));
  const calls = changes.filter(({ kind }) => kind === kinds[kindDraw % kinds.length]);
  return calls[callDraw % calls.length];
}
