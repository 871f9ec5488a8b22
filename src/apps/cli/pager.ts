import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { codeOf } from '../../core/base/errors.ts';
import { findProgram } from '../../core/base/programs.ts';

/** A reader that quits early is no failure. */
async function pipe(pieces: Iterable<string>, to: NodeJS.WritableStream, end: boolean): Promise<void> {
  try {
    await pipeline(Readable.from(pieces, { highWaterMark: 1 }), to, { end });
  } catch (error) {
    if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'ERR_STREAM_PREMATURE_CLOSE') throw error;
  }
}

/** Writes only as fast as the reader takes it. */
export const stream = (pieces: Iterable<string>): Promise<void> => pipe(pieces, process.stdout, false);

/** On a terminal, through `$PAGER` or `less`. */
export async function page(pieces: Iterable<string>): Promise<void> {
  const { env } = process;
  const command = env.PAGER ?? (findProgram('less', env) ? 'less' : '');
  if (!process.stdout.isTTY || !command) return stream(pieces);
  const pager = spawn(command, {
    shell: true,
    env: { LESS: 'FRX', ...env },
    stdio: ['pipe', 'inherit', 'inherit'],
  });
  const closed = once(pager, 'close');
  // The pager has its own use for Ctrl+C.
  process.on('SIGINT', () => {});
  await pipe(pieces, pager.stdin, true).finally(() => closed);
}
