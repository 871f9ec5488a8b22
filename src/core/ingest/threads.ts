import { once } from 'node:events';
import os from 'node:os';
import path from 'node:path';
import type { Worker } from 'node:worker_threads';
import { BUNDLE_FOLDER } from '../base/build.ts';
import { keepHeapSmall } from '../base/heap.ts';
import type { Stage } from './stage.ts';
import type { Storage, StorageConfig } from './storage.ts';
import type { Problem } from './stores.ts';

export interface Progress {
  readonly stage: Stage<unknown>['name'];
  readonly doneBytes: number;
  readonly totalBytes: number;
}

/** Jobs as JSON in shared memory, from which threads take one at a time. So no thread needs a copy of them all. */
interface JobQueue {
  readonly text: Uint8Array;
  /** The first is the number of jobs taken. Then comes where each job starts in the text, and where the last ends. */
  readonly offsets: Int32Array;
}

function queueOf(jobs: readonly unknown[]): JobQueue {
  const texts = jobs.map((job) => JSON.stringify(job));
  const size = texts.reduce((sum, own) => sum + Buffer.byteLength(own), 0);
  const text = Buffer.from(new SharedArrayBuffer(size));
  const offsets = new Int32Array(new SharedArrayBuffer(4 * (jobs.length + 2)));
  let end = 0;
  texts.forEach((own, at) => (offsets[at + 2] = end += text.write(own, end)));
  return { text, offsets };
}

export function* takeJobs({ text, offsets }: JobQueue): Iterable<unknown> {
  for (let at; (at = Atomics.add(offsets, 0, 1) + 1) < offsets.length - 1;)
    yield JSON.parse(Buffer.from(text.buffer).toString('utf8', offsets[at], offsets[at + 1]));
}

/** Threads take jobs from one queue, and each writes its own results. */
export interface WorkerTask {
  readonly stage: Stage<unknown>['name'];
  readonly config: StorageConfig;
  readonly queue: JobQueue;
  /** One shared number. */
  readonly kilobytesDone: Int32Array;
}

/** Less than this is read before a thread would have started. */
const THREADS_FROM_BYTES = 16 * 1024 * 1024;
/** Opening a source costs about as much as reading this many bytes. */
const BYTES_PER_JOB = 100 * 1024;
/** Beyond the first two, a thread needs this much work to make up for the time that it spends compiling. */
const BYTES_PER_THREAD = 32 * 1024 * 1024;
/** One writes at a time, for about a fifteenth of its work, so more would only wait. Each takes about 50 MB. */
const MAX_THREADS = 16;
const PROGRESS_MS = 100;
/** Half of V8's default, which takes 24 MB more for each thread and is hardly quicker. */
const LIMITS = { resourceLimits: { maxYoungGenerationSizeMb: 24 } };

/** By default, Node 20 spends a fifth of a refresh on optimising, much of it on code that is about to meet new shapes of record. */
const MODEST_OPTIMISING =
  '--interrupt-budget=400000 --no-turbo-inline-array-builtins --no-turbo-loop-peeling';

/** It lasts for the process. Call it once the threads have started: after a change of flags, each compiles Node's own code anew. */
function tuneEngine(): void {
  const { setFlagsFromString } = process.getBuiltinModule('node:v8');
  keepHeapSmall();
  if (process.versions.v8.startsWith('11.')) setFlagsFromString(MODEST_OPTIMISING);
}

export async function drainJobs<Job>(
  stage: Stage<Job>,
  storage: Storage,
  jobs: Iterable<Job>,
  kilobytesDone: Int32Array,
  onStep?: () => void,
): Promise<Problem[]> {
  const runner = stage.start(storage, (bytes) => {
    Atomics.add(kilobytesDone, 0, Math.round(bytes / 1024));
    onStep?.();
  });
  const problems: Problem[] = [];
  for (const job of jobs) {
    const problem = await runner.run(job);
    if (problem) problems.push(problem);
  }
  await runner.flush();
  return problems;
}

/** Threads that serve one stage after another, since each spends its first second compiling. */
export class Threads {
  readonly #resting: Worker[] = [];

  /** A thread that fails has ended by the time this rejects. */
  async run(task: WorkerTask): Promise<Problem[]> {
    const { Worker } = process.getBuiltinModule('node:worker_threads');
    const worker = this.#resting.pop() ?? new Worker(path.join(BUNDLE_FOLDER, 'worker.cjs'), LIMITS);
    worker.postMessage(task);
    const [problems] = (await once(worker, 'message')) as [Problem[]];
    this.#resting.push(worker);
    return problems;
  }

  async end(): Promise<void> {
    await Promise.all(this.#resting.splice(0).map((worker) => worker.terminate()));
  }
}

export interface StageOptions {
  readonly onProgress?: (progress: Progress) => void;
  /** Keeps even a small job off the calling thread. */
  readonly alwaysInThreads?: boolean;
  /** The calling thread has nothing to answer meanwhile, so it takes the place of one of the others. */
  readonly mayBlock?: boolean;
  /** For more stages than this one. The caller ends them. */
  readonly threads?: Threads;
}

/** `newBytes` is how much the jobs are expected to read. */
export async function runStage<Job>(
  stage: Stage<Job>,
  storage: Storage,
  jobs: readonly Job[],
  newBytes: number,
  options: StageOptions,
): Promise<Problem[]> {
  if (jobs.length === 0) return [];
  const kilobytesDone = new Int32Array(new SharedArrayBuffer(4));
  const work = newBytes + jobs.length * BYTES_PER_JOB;
  const isSmall = work < THREADS_FROM_BYTES;
  if (isSmall && !options.alwaysInThreads) return drainJobs(stage, storage, jobs, kilobytesDone);

  const startedAt = Date.now();
  let reportedAt = startedAt;
  const report = () => {
    if (reportedAt === startedAt) tuneEngine();
    reportedAt = Date.now();
    const doneBytes = Math.min(newBytes, Atomics.load(kilobytesDone, 0) * 1024);
    options.onProgress?.({ stage: stage.name, doneBytes, totalBytes: newBytes });
  };
  const timer = setInterval(report, PROGRESS_MS);
  const { threads = new Threads(), mayBlock = false } = options;
  const worthwhile = isSmall ? 1 : 2 + Math.floor(work / BYTES_PER_THREAD);
  const count = Math.min(worthwhile, jobs.length, os.availableParallelism(), MAX_THREADS);
  const queue = queueOf(jobs);
  const task: WorkerTask = { stage: stage.name, config: storage.config, queue, kilobytesDone };
  const shares = Array.from({ length: count - Number(mayBlock) }, () => threads.run(task));
  if (mayBlock) {
    const reportIfDue = () => Date.now() - reportedAt >= PROGRESS_MS && report();
    shares.push(drainJobs(stage, storage, takeJobs(queue) as Iterable<Job>, kilobytesDone, reportIfDue));
  }
  // All must have ended before the stage's lock is released, even if one failed.
  const outcomes = await Promise.allSettled(shares);
  clearInterval(timer);
  if (!options.threads) await threads.end();
  return outcomes.flatMap((outcome) => {
    if (outcome.status === 'rejected') throw outcome.reason;
    return outcome.value;
  });
}
