// The measuring process has a PID namespace of its own, so /proc shows only what the bench started.
import fs from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../src/core/base/errors.ts';
import { until } from './timing.ts';

const MEMORY_SAMPLE_MS = 25;
const TICK_MS = 10;
const QUIET = { windowMs: 500, cpuMs: 15, withinMs: 30_000 };

/** A process may end at any moment, and then reads as empty. */
function read(pid: number, file: string): string {
  try {
    return fs.readFileSync(`/proc/${pid}/${file}`, 'utf8');
  } catch {
    return '';
  }
}

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);

/** Those that this process started, directly or not, daemons included. */
const started = () =>
  fs
    .readdirSync('/proc')
    .map(Number)
    .filter((pid) => pid > process.pid);

export const backgroundRefreshes = (): number[] =>
  started().filter((pid) => read(pid, 'cmdline').includes('\0refresh\0--background'));

/** In bytes: resident now, or at most so far. */
export const memoryOf = (pid: number, field: 'VmRSS' | 'VmHWM'): number =>
  Number(new RegExp(`${field}:\\s*(\\d+)`).exec(read(pid, 'status'))?.[1] ?? 0) * 1024;

const statusFields = (pid: number) => read(pid, 'stat').replace(/.*\) /, '').split(' ');

const FLAGS = { field: 6, forkedWithoutExec: 0x40 };

/** Until a child starts its own program, it shows its parent's memory as its own. */
const isStillParent = (pid: number) =>
  (Number(statusFields(pid)[FLAGS.field]) & FLAGS.forkedWithoutExec) !== 0;

const CPU_FIELDS = { own: 11, children: 13, end: 15 };

/** In steps of one clock tick. */
function cpuMsFrom(pid: number, field: number): number {
  return sum(statusFields(pid).slice(field, CPU_FIELDS.end).map(Number)) * TICK_MS;
}

/** With the children that it has waited for. */
export const cpuMsOf = (pid: number): number => cpuMsFrom(pid, CPU_FIELDS.own);

export const cpuMsOfEndedChildren = (): number => cpuMsFrom(process.pid, CPU_FIELDS.children);

export function kill(pid: number): void {
  try {
    process.kill(pid, 'SIGKILL');
  } catch (error) {
    if (codeOf(error) !== 'ESRCH') throw error;
  }
}

/** Undefined if the processes that `work` started had to be ended. */
export async function withinLimit<T>(ms: number, work: () => Promise<T>): Promise<T | undefined> {
  const earlier = new Set(started());
  let isOver = false;
  const timer = setTimeout(() => {
    isOver = true;
    for (const pid of started()) if (!earlier.has(pid)) kill(pid);
  }, ms);
  try {
    return await work();
  } catch (error) {
    if (isOver) return undefined;
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

/** The most that the processes which `work` starts have held together. */
export async function withPeakMemory<T>(work: () => Promise<T>): Promise<T & { peakBytes: number }> {
  const earlier = new Set(started());
  let peakBytes = 0;
  const sampler = setInterval(() => {
    const own = started().filter((pid) => !earlier.has(pid) && !isStillParent(pid));
    peakBytes = Math.max(peakBytes, sum(own.map((pid) => memoryOf(pid, 'VmHWM'))));
  }, MEMORY_SAMPLE_MS);
  const result = await work().finally(() => clearInterval(sampler));
  return { ...result, peakBytes };
}

/** Also gives the time until the last process that `work` started has ended, in the background too. */
export async function withBackgroundWork<T>(work: () => Promise<T>): Promise<T & { endedAfterMs: number }> {
  const [earlier, start] = [new Set(started()), performance.now()];
  const result = await work();
  await until('background work', () => started().every((pid) => earlier.has(pid)));
  return { ...result, endedAfterMs: performance.now() - start };
}

/** Lets servers finish starting, so that their work is not charged to the next measurement. */
export async function untilQuiet(): Promise<void> {
  const used = () => sum(started().map(cpuMsOf));
  for (let waited = 0; waited < QUIET.withinMs; waited += QUIET.windowMs) {
    const before = used();
    await sleep(QUIET.windowMs);
    if (Math.abs(used() - before) < QUIET.cpuMs) return;
  }
}
