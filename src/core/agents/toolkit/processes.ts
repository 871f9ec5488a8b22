import fs from 'node:fs';
import { codeOf } from '../../base/errors.ts';
import { StoreScan } from './store-scan.ts';

const LSOF = process.platform === 'darwin' ? '/usr/sbin/lsof' : 'lsof';

/** Nothing on Windows, which has neither ps nor lsof, and would look for them in the current folder. */
function printedBy(program: string, args: readonly string[]): string {
  if (process.platform === 'win32') return '';
  // The module is loaded here, because every command loads this file.
  return (
    process.getBuiltinModule('node:child_process').spawnSync(program, args, { encoding: 'utf8' }).stdout ?? ''
  );
}

/** Linux's `/proc/PID/stat`, from the state on: the program's name before that may hold spaces. */
function statFields(pid: number): string[] {
  const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/** With `startTicks`, as Linux counts them, a later process that got the same id does not count. */
export function isRunning(pid: number, startTicks?: string): boolean {
  if (!Number.isInteger(pid) || pid <= 0) return false;
  try {
    process.kill(pid, 0);
    if (process.platform !== 'linux') return true;
    const [state, ...fields] = statFields(pid);
    // Its first thread can be a zombie while the others still hold its files.
    const isAlive = state !== 'Z' || Number(fields[16]) > 1;
    return isAlive && (startTicks === undefined || fields[18] === startTicks);
  } catch (error) {
    return codeOf(error) === 'EPERM';
  }
}

/** The process group in the foreground of this process's terminal. Undefined if it has ended, and on Windows. */
export function foregroundGroup(pid: number): number | undefined {
  try {
    const group = Number(
      process.platform === 'linux'
        ? statFields(pid)[5]
        : printedBy('/bin/ps', ['-o', 'tpgid=', '-p', String(pid)]),
    );
    return group > 0 ? group : undefined;
  } catch {
    return undefined;
  }
}

/** The process that holds a lock file. It only looks: trying the lock could make its owner's next try fail. */
export function lockHolder(file: string): number | undefined {
  const inode = fs.statSync(file, { bigint: true, throwIfNoEntry: false })?.ino;
  if (inode === undefined) return undefined;
  const pid =
    process.platform === 'linux'
      ? new RegExp(`WRITE +(\\d+) \\w+:\\w+:${inode} `).exec(fs.readFileSync('/proc/locks', 'utf8'))?.[1]
      : printedBy(LSOF, ['-t', '--', file]).split('\n')[0];
  return pid ? Number(pid) : undefined;
}

/** Empty if the process has ended. These files claim a size of zero, so they must be read to their end. */
function procText(file: string): string {
  try {
    return fs.readFileSync(`/proc/${file}`, 'utf8');
  } catch {
    return '';
  }
}

function childLister(): (pid: number) => number[] {
  if (process.platform === 'linux' && fs.existsSync('/proc/thread-self/children')) {
    const proc = new StoreScan('/proc');
    return (pid) =>
      proc
        .list(`${pid}/task`)
        .folders.flatMap((task) => procText(`${pid}/task/${task}/children`).match(/\d+/g) ?? [])
        .map(Number);
  }
  const pairs = [...printedBy('/bin/ps', ['-A', '-o', 'pid=', '-o', 'ppid=']).matchAll(/(\d+) +(\d+)/g)];
  return (pid) => pairs.flatMap(([, child, parent]) => (Number(parent) === pid ? Number(child) : []));
}

/** A process and its descendants, nearest first. */
export function processTree(root: number): number[] {
  const childrenOf = childLister();
  const found = new Set([root]);
  for (const pid of found) for (const child of childrenOf(pid)) found.add(child);
  return [...found];
}

export function openFiles(pids: readonly number[]): string[] {
  if (process.platform !== 'linux')
    return printedBy(LSOF, ['-Fn', '-p', pids.join()]).match(/(?<=^n).+/gm) ?? [];
  return pids.flatMap((pid) => {
    const folder = `/proc/${pid}/fd`;
    try {
      const links = new StoreScan(folder).list('').files;
      return links.map((link) => fs.readlinkSync(`${folder}/${link}`));
    } catch {
      // It closed one meanwhile.
      return [];
    }
  });
}
