/** Jobs as JSON in shared memory, from which threads take one at a time. So no thread needs a copy of them all. */
export interface JobQueue {
  readonly text: Uint8Array;
  /** The first is the number of jobs taken. Then comes where each job starts in the text, and where the last ends. */
  readonly offsets: Int32Array;
}

export function queueOf(jobs: readonly unknown[]): JobQueue {
  const size = jobs.reduce<number>((sum, job) => sum + Buffer.byteLength(JSON.stringify(job)), 0);
  const text = Buffer.from(new SharedArrayBuffer(size));
  const offsets = new Int32Array(new SharedArrayBuffer(4 * (jobs.length + 2)));
  let end = 0;
  jobs.forEach((job, at) => (offsets[at + 2] = end += text.write(JSON.stringify(job), end)));
  return { text, offsets };
}

export function* takeJobs({ text, offsets }: JobQueue): Iterable<unknown> {
  for (let at; (at = Atomics.add(offsets, 0, 1) + 1) < offsets.length - 1;)
    yield JSON.parse(Buffer.from(text.buffer).toString('utf8', offsets[at], offsets[at + 1]));
}
