// What the system says of other processes. Linux has it in /proc, and elsewhere `ps` and `lsof` print it.
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { codeOf } from '../../base/errors.ts';
import { findProgram } from '../../base/programs.ts';
import { Recent } from '../../base/recent.ts';
import { StoreScan } from './store-scan.ts';

const TICK_MS = 10;
/** `ps` rounds a start down to a second, and the clock may have been corrected since. */
const START_SLACK_MS = 5000;
/** `ps` is slow to start, so its word on a process that is still there is trusted for this long. */
const TRUSTED_MS = 30_000;

/** Nothing on Windows, which has neither program. Times are printed in English and in UTC. */
function printedBy(name: 'ps' | 'lsof', args: readonly string[]): string {
  const program =
    process.platform !== 'win32' &&
    findProgram(name, { PATH: `${process.env.PATH}:/bin:/usr/bin:/usr/sbin` });
  if (!program) return '';
  const options = {
    encoding: 'utf8',
    env: { LC_TIME: 'C', LC_CTYPE: 'en_US.UTF-8', TZ: 'UTC' },
    maxBuffer: Infinity,
  } as const;
  // The module is loaded here, because every command loads this file.
  return process.getBuiltinModule('node:child_process').spawnSync(program, args, options).stdout ?? '';
}

/** Linux's `/proc/PID/stat`, from the state on: the program's name before that may hold spaces. */
function statFields(pid: number): string[] {
  const stat = fs.readFileSync(`/proc/${pid}/stat`, 'utf8');
  return stat.slice(stat.lastIndexOf(')') + 2).split(' ');
}

/** For reading /proc, where a process may end at any moment or belong to another user. */
function unlessEnded<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch {
    return undefined;
  }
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

const linuxStart = (fields: readonly string[]) =>
  Date.now() - os.uptime() * 1000 + Number(fields[19]) * TICK_MS;

const LSTART = String.raw`\w{3} (\w{3} +\d+ [\d:]{8} \d{4})`;
const printedStarts = new Recent<string, Map<number, number>>(8);

/** When each process started. One that is missing has ended, or the system does not say. */
function startTimes(pids: readonly number[]): Map<number, number> {
  if (pids.length === 0) return new Map();
  if (process.platform === 'linux')
    return new Map(
      pids.flatMap((pid) => unlessEnded(() => [[pid, linuxStart(statFields(pid))] as const]) ?? []),
    );
  return printedStarts.get(`${Math.floor(Date.now() / TRUSTED_MS)} ${pids.join()}`, () => {
    const text = printedBy('ps', ['-o', 'pid=', '-o', 'lstart=', '-p', pids.join()]);
    const lines = [...text.matchAll(new RegExp(String.raw`(\d+) +${LSTART}`, 'g'))];
    return new Map(lines.map(([, pid, start]) => [Number(pid), Date.parse(`${start} UTC`)]));
  });
}

/** A process that a file names, and when that file was written. */
interface NamedProcess {
  readonly pid: number;
  readonly seenAt: number;
  readonly startTicks?: string;
}

/** Those that still run. A process that started after the file was written has merely been given the same id. */
export function stillRunning<T extends NamedProcess>(named: readonly T[]): T[] {
  const alive = named.filter(({ pid, startTicks }) => isRunning(pid, startTicks));
  const unproven = alive.filter(({ startTicks }) => process.platform !== 'linux' || startTicks === undefined);
  const starts = startTimes(unproven.map(({ pid }) => pid));
  return alive.filter(({ pid, seenAt }) => (starts.get(pid) ?? 0) <= seenAt + START_SLACK_MS);
}

/** The process group in the foreground of this process's terminal. Undefined if it has ended, and on Windows. */
export function foregroundGroup(pid: number): number | undefined {
  try {
    const group = Number(
      process.platform === 'linux'
        ? statFields(pid)[5]
        : printedBy('ps', ['-o', 'tpgid=', '-p', String(pid)]),
    );
    return group > 0 ? group : undefined;
  } catch {
    return undefined;
  }
}

/** The process and the name of each file that `lsof` lists. */
function listedFiles(args: readonly string[]): [pid: number, name: string][] {
  let pid = 0;
  return printedBy('lsof', ['-w', '-n', '-P', '-Fpn', ...args])
    .split('\n')
    .flatMap((line): [number, string][] => {
      if (line.startsWith('p')) pid = Number(line.slice(1));
      return line.startsWith('n') ? [[pid, line.slice(1)]] : [];
    });
}

/**
 * The process that holds each lock file. It only looks: trying a lock could make its owner's next try fail. `program`
 * is the start of the holder's name, which spares `lsof` a look into every process.
 */
export function lockHolders(files: readonly string[], program: string): Map<string, number> {
  if (files.length === 0) return new Map();
  if (process.platform !== 'linux') {
    const wanted = new Set(files);
    return new Map(
      listedFiles(['-c', program]).flatMap(([pid, name]) => (wanted.has(name) ? [[name, pid]] : [])),
    );
  }
  const locks = (unlessEnded(() => fs.readFileSync('/proc/locks', 'utf8')) ?? '').matchAll(
    /^\d+: \w+ +\w+ +WRITE +(\d+) \w+:\w+:(\d+) /gm,
  );
  const byInode = new Map(Array.from(locks, ([, pid, inode]) => [inode, Number(pid)]));
  return new Map(
    files.flatMap((file) => {
      const pid = byInode.get(String(fs.statSync(file, { bigint: true, throwIfNoEntry: false })?.ino));
      return pid ? [[file, pid]] : [];
    }),
  );
}

export interface FoundProcess {
  readonly pid: number;
  readonly parent: number;
  readonly program: string;
  readonly cwd: string;
  readonly startedAt: number;
}

/** Which of these programs a command line runs, by itself or as the script of an interpreter. */
function programIn([first = '', ...rest]: readonly string[], programs: ReadonlySet<string>) {
  const isInterpreter = /^(?:node|bun|python[\d.]*)$/i.test(path.basename(first));
  const file = isInterpreter ? (rest.find((arg) => !arg.startsWith('-')) ?? '') : first;
  const name = path.basename(file).replace(/\.[cm]?js$/, '');
  return programs.has(name) ? name : undefined;
}

/** The processes of these programs that work in these folders. */
export function processesIn(folders: ReadonlySet<string>, programs: ReadonlySet<string>): FoundProcess[] {
  if (folders.size === 0) return [];
  if (process.platform === 'linux')
    return fs.readdirSync('/proc').flatMap((name) => {
      const pid = Number(name);
      const read = () => {
        const cwd = fs.readlinkSync(`/proc/${pid}/cwd`);
        const program =
          folders.has(cwd) &&
          programIn(fs.readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0'), programs);
        const fields = program && statFields(pid);
        return fields && { pid, parent: Number(fields[1]), program, cwd, startedAt: linuxStart(fields) };
      };
      return (pid > 0 && unlessEnded(read)) || [];
    });
  const lines = printedBy('ps', ['-x', '-o', 'pid=', '-o', 'ppid=', '-o', 'lstart=', '-o', 'args=']);
  const running = [...lines.matchAll(new RegExp(String.raw`^ *(\d+) +(\d+) +${LSTART} +(.*)`, 'gm'))].flatMap(
    ([, pid, parent, start, args = '']) => {
      const program = programIn(args.split(' '), programs);
      return program
        ? { pid: Number(pid), parent: Number(parent), program, startedAt: Date.parse(`${start} UTC`) }
        : [];
    },
  );
  if (running.length === 0) return [];
  const cwds = new Map(listedFiles(['-a', '-d', 'cwd', '-p', running.map(({ pid }) => pid).join()]));
  return running.flatMap((found) => {
    const cwd = cwds.get(found.pid) ?? '';
    return folders.has(cwd) ? { ...found, cwd } : [];
  });
}

/** A process and those that it descends from, nearest first. */
export function ancestry(pid: number): { pid: number; name: string }[] {
  const describe = (one: number) =>
    process.platform === 'linux'
      ? unlessEnded(() => `${statFields(one)[1]} ${fs.readFileSync(`/proc/${one}/comm`, 'utf8')}`)
      : printedBy('ps', ['-o', 'ppid=', '-o', 'comm=', '-p', String(one)]);
  const [, parent, name] = (pid > 1 && /(\d+) +(.+)/.exec(describe(pid) ?? '')) || [];
  return name ? [{ pid, name: path.basename(name) }, ...ancestry(Number(parent))] : [];
}

/** The paths of the Unix sockets that a process has open. */
export function socketPaths(pid: number): string[] {
  if (process.platform !== 'linux')
    return listedFiles(['-a', '-U', '-p', String(pid)]).flatMap(([, name]) =>
      name.startsWith('/') ? name : [],
    );
  const open = new Set(openFiles([pid]));
  const table = unlessEnded(() => fs.readFileSync(`/proc/${pid}/net/unix`, 'utf8')) ?? '';
  return [...table.matchAll(/ (\d+) (\/.*)$/gm)].flatMap(([, inode, file]) =>
    open.has(`socket:[${inode}]`) ? file! : [],
  );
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
  const pairs = [...printedBy('ps', ['-A', '-o', 'pid=', '-o', 'ppid=']).matchAll(/(\d+) +(\d+)/g)];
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
  if (process.platform !== 'linux') return listedFiles(['-p', pids.join()]).map(([, name]) => name);
  return pids.flatMap((pid) => {
    const folder = `/proc/${pid}/fd`;
    const links = unlessEnded(() => fs.readdirSync(folder)) ?? [];
    return links.flatMap((link) => unlessEnded(() => fs.readlinkSync(`${folder}/${link}`)) ?? []);
  });
}
