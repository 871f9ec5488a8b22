import type { Duplex } from 'node:stream';
import type { RawData, WebSocket } from 'ws';
import * as z from 'zod';
import { messageOf, RethreadError } from '../../core/base/errors.ts';
import { parseJson } from '../../core/base/json.ts';
import type { Caller } from '../../core/base/places.ts';
import { REFUSED, type Reply, type Welcome } from '../client/protocol.ts';
import { API } from './api.ts';
import type { Route } from './route.ts';
import type { Services } from './services.ts';

const HELLO_MS = 10_000;
/** A stranger must not be able to fill the server's memory with one large frame. */
const HELLO_BYTES = 4096;

const Hello = z.union([z.object({ secret: z.string() }), z.object({ ticket: z.string() })]);
const Request = z.union([
  z.object({ id: z.number(), name: z.string(), input: z.unknown().optional() }),
  z.object({ cancel: z.number() }),
  z.object({ caller: z.object({ cwd: z.string(), env: z.record(z.string(), z.string()) }) }),
]);

type AnyRoute = Route<'call', z.ZodType, unknown> | Route<'stream', z.ZodType, unknown>;
const ROUTES = new Map<string, AnyRoute>(Object.entries(API));

/** What a person typed may be the cause, so it is said plainly. */
function describeIssue(issue: z.core.$ZodRawIssue): string {
  const field = issue.path?.findLast((name) => typeof name === 'string') ?? 'request';
  const subject = `The ${field.replace(/[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`)}`;
  if (issue.input === undefined || issue.input === '') return `${subject} is missing.`;
  const unit = typeof issue.input === 'string' ? ' characters' : '';
  if (issue.code === 'too_big') return `${subject} can be at most ${issue.maximum}${unit}.`;
  if (issue.code === 'too_small') return `${subject} must be at least ${issue.minimum}${unit}.`;
  return `${subject} is not valid.`;
}

const frameOf = (data: RawData) => (Buffer.isBuffer(data) ? parseJson(data.toString()) : undefined);

function serveRequests(socket: WebSocket, services: Services, caller: Caller): void {
  const open = new Map<number, AbortController>();
  const send = (reply: Reply) =>
    new Promise<void>((resolve) => socket.send(JSON.stringify(reply), () => resolve()));

  async function answer(id: number, name: string, given: unknown, signal: AbortSignal): Promise<void> {
    const route = ROUTES.get(name);
    if (!route) throw new RethreadError('usage', `This server has no "${name}". Restart it: rethread stop`);
    const input = route.input.safeParse(given, { error: describeIssue });
    if (!input.success) throw new RethreadError('usage', input.error.issues[0]?.message ?? '');
    const context = { ...services, caller, signal };
    const run = async () => {
      if (route.kind === 'call') return send({ id, result: await route.run(input.data, context) });
      for await (const event of route.run(input.data, context)) {
        if (signal.aborted) return;
        await send({ id, event });
      }
      await send({ id });
    };
    await run().catch(async (error: unknown) => {
      if (!(await services.watcher.mend(error))) throw error;
      // Anything else may have done half its work, such as sending a prompt or the start of an export.
      if (route.canStartOver) return run();
      throw new RethreadError('damaged', "Rethread's own database was damaged, and is repaired. Try again.");
    });
  }

  socket.on('message', (data) => {
    const request = Request.safeParse(frameOf(data)).data;
    if (!request) return socket.close(REFUSED, 'That is not a request.');
    if ('cancel' in request) return open.get(request.cancel)?.abort();
    if ('caller' in request) return void (caller = request.caller);
    const { id, name, input } = request;
    const controller = new AbortController();
    open.set(id, controller);
    void answer(id, name, input, controller.signal)
      .catch((error: unknown) => {
        if (controller.signal.aborted) return undefined;
        if (!(error instanceof RethreadError)) console.error(name, error);
        return send({
          id,
          error: {
            code: error instanceof RethreadError ? error.code : 'unavailable',
            message: messageOf(error),
          },
        });
      })
      .finally(() => open.delete(id));
  });
  socket.on('close', () => open.forEach((controller) => controller.abort()));
}

/** Serves one client, which gets nothing until its first frame has shown a secret or a ticket. */
export function serveSocket(socket: WebSocket, wire: Duplex, services: Services): void {
  const { access } = services;
  const timer = setTimeout(() => socket.terminate(), HELLO_MS);
  let received = 0;
  const limit = ({ length }: Buffer) => (received += length) > HELLO_BYTES && socket.terminate();
  wire.on('data', limit);
  socket.on('error', () => socket.terminate());
  socket.once('message', (data) => {
    clearTimeout(timer);
    const hello = Hello.safeParse(frameOf(data)).data;
    const secret = hello && ('ticket' in hello ? access.redeem(hello.ticket) : hello.secret);
    const caller = secret && access.callerOf(secret);
    if (!secret || !caller) return socket.close(REFUSED, 'This link has been used or has expired.');
    wire.off('data', limit);
    socket.send(JSON.stringify({ secret, proof: access.credentials.proof } satisfies Welcome));
    serveRequests(socket, services, caller);
  });
}
