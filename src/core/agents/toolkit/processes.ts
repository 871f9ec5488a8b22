import fs from 'node:fs';
import { codeOf } from '../../base/errors.ts';

/** With `startTicks`, as Linux counts them, a later process that got the same id does not count. */
export function isRunning(pid: number, startTicks?: string): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  try {
    process.kill(pid, 0);
    if (process.platform !== 'linux') return true;
    const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
    const [state, ...fields] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
    return state !== 'Z' && (startTicks === undefined || fields[18] === startTicks);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** The process that holds a lock file. It only looks: trying the lock could make its owner's next try fail. */
export function lockHolder(file: string): number | undefined {
  const inode = fs.statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
  if (inode === undefined) return undefined;
  // Loaded here, because every command loads this file.
  const { spawnSync } = process.getBuiltinModule('node:child_process');
  const pid =
    process.platform === 'linux'
      ? new RegExp(`WRITE +(\\d+) \\w+:\\w+:${inode} `).exec(fs.readFileSync('/proc/locks', 'utf8'))?.[1]
      : spawnSync('lsof', ['-t', '--', file], { encoding: 'utf8' }).stdout?.split('\n')[0];
  return pid ? Number(pid) : undefined;
}
