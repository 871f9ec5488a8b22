import type { Client, Input, Output, StreamName } from '../../src/apps/client/client.ts';
import { ensureServer, stopServer } from '../../src/apps/client/find-server.ts';
import type { Home } from './home.ts';
import { untilQuiet } from './processes.ts';
import { patiently } from './timing.ts';

/** With a server that has just been started and has come to rest. */
export async function withServer<T>(home: Home, work: (client: Client) => Promise<T>): Promise<T> {
  const client = await ensureServer({ cwd: home.folder, env: home.env });
  try {
    await untilQuiet();
    return await work(client);
  } finally {
    await stopServer(client);
  }
}

/** Subscribes, and gives a function that waits for the next event. */
export function watch<Name extends StreamName>(
  client: Client,
  name: Name,
  input: Input<Name>,
): () => Promise<Output<Name>> {
  const events = new ReadableStream<{ event: Output<Name> }>({
    start(queue) {
      client.subscribe(
        name,
        input,
        (event) => queue.enqueue({ event }),
        (error) => queue.error(error),
      );
    },
  }).getReader();
  return async () => {
    const { value } = await patiently(() => name, events.read());
    if (!value) throw new Error(`${name} has ended.`);
    return value.event;
  };
}
