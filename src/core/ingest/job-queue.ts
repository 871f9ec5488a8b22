/** Jobs as JSON in shared memory, from which threads take one at a time. So no thread needs a copy of them all. */
export interface JobQueue {
  readonly text: Uint8Array;
  /** The first is the number of jobs taken. Then comes where each job starts in the text, and where the last ends. */
  readonly offsets: Int32Array;
}

export function queueOf(jobs: readonly unknown[]): JobQueue {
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
