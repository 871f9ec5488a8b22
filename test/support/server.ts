import fs from 'node:fs';
import { onTestFinished } from 'vitest';
import { serverFiles } from '../../src/apps/client/address.ts';
import { ensureServer, findServer, libraryOf, stopServer } from '../../src/apps/client/find-server.ts';
import { cleanEnv } from './cli.ts';

/** The server of a scratch home. Whichever one runs there when the test ends is stopped. */
export function serverIn(home, { env = {}, cwd = home } = {}) {
  const caller = { cwd, env: cleanEnv(home, env) };
  const library = libraryOf(caller.env);
  const stop = async () => {
    const client = await findServer({ cwd, env: { RETHREAD_HOME: library } });
    if (client) await stopServer(client);
  };
  onTestFinished(stop);
  return {
    caller,
    stop,
    /** Starts it if need be, and gives a typed client. */
    connect: () => ensureServer(caller),
    address: () => JSON.parse(fs.readFileSync(serverFiles(library).address, 'utf8')),
    /** As a crash would. */
    async kill() {
      const client = await ensureServer(caller);
      process.kill((await client.call('server.status')).pid, 'SIGKILL');
      await client.closed;
    },
  };
}

/** Collects a stream's events. Use with `expect.poll(() => events.at(-1))`. */
export function eventsOf(client, name, input?) {
  const events: unknown[] = [];
  client.subscribe(name, input, (event) => events.push(event));
  return events;
}
