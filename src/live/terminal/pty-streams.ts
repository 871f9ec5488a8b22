// Two things that node-pty gets wrong on Unix, and has no public way around.
import fs from 'node:fs';
import type { Socket } from 'node:net';
import type { IPty } from '@lydell/node-pty';
import { codeOf } from '../../core/base/errors.ts';

/** More than any system's PTY holds. */
const UNREAD_BYTES = 1 << 18;
const RETRY_MS = 2;

function insidesOf(pty: IPty): { socket: Socket; fd: number } | undefined {
  const { _socket: socket, fd } = pty as IPty & { _socket?: Socket; fd?: number };
  return socket && fd !== undefined && process.platform !== 'win32' ? { socket, fd } : undefined;
}

/** It closes its stream when the program ends, with output still unread. */
export function readToEndOnClose(pty: IPty, onData: (output: string) => void): void {
  const insides = insidesOf(pty);
  if (!insides) return;
  const { socket, fd } = insides;
  const destroy = socket.destroy.bind(socket);
  socket.destroy = (error) => {
    socket.destroy = destroy;
    while (socket.read() !== null);
    const rest = Buffer.alloc(UNREAD_BYTES);
    let length = 0;
    try {
      for (let read = -1; read !== 0; length += read)
        read = fs.readSync(fd, rest, length, rest.length - length, null);
    } catch {
      // That is how a PTY says that there is no more.
    }
    if (length > 0) onData(rest.toString('utf8', 0, length));
    return destroy(error);
  };
}

/** Its own write retries without a pause, and so takes a whole core while a program leaves a long paste unread. */
export function patientWriter(pty: IPty): (data: string | Buffer) => void {
  const insides = insidesOf(pty);
  if (!insides) return (data) => pty.write(data.toString());
  const { socket, fd } = insides;
  let unwritten = Buffer.alloc(0);
  function flush(): void {
    try {
      // Once it is closed, the number may be another file's.
      while (unwritten.length > 0 && !socket.destroyed)
        unwritten = unwritten.subarray(fs.writeSync(fd, unwritten));
    } catch (error) {
      if (codeOf(error) === 'EAGAIN') setTimeout(flush, RETRY_MS);
    }
  }
  return (data) => {
    const isWaiting = unwritten.length > 0;
    unwritten = Buffer.concat([unwritten, Buffer.from(data)]);
    if (!isWaiting) flush();
  };
}
