import type { Client, Input, Output, StreamName } from '../../src/apps/client/client.ts';
import { ensureServer, stopServer } from '../../src/apps/client/find-server.ts';
import type { Home } from './home.ts';
import { memoryOf, untilQuiet } from './processes.ts';
import { endBackgroundRefreshes } from './rethread.ts';
import { patiently, until } from './timing.ts';

/** With a server that has just been started. */
export async function withServer<T>(
  home: Home,
  work: (client: Client) => Promise<T>,
  { atRest = true } = {},
): Promise<T> {
  const client = await ensureServer({ cwd: home.folder, env: home.env });
  const { pid } = await client.call('server.status');
  try {
    if (atRest) await untilQuiet();
    return await work(client);
  } finally {
    await stopServer(client);
    await until('the server to end', () => memoryOf(pid, 'VmRSS') === 0);
    await endBackgroundRefreshes();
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

/** The first wanted event of a stream, which is then ended. */
export function firstEvent<Name extends StreamName>(
  client: Client,
  name: Name,
  input: Input<Name>,
  isWanted: (event: Output<Name>) => boolean = () => true,
): Promise<Output<Name>> {
  const event = new Promise<Output<Name>>((resolve, reject) => {
    const end = client.subscribe(
      name,
      input,
      (given) => isWanted(given) && (end(), resolve(given)),
      (error) => reject(error ?? new Error(`${name} has ended.`)),
    );
  });
  return patiently(() => name, event);
}
