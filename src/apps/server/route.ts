import type * as z from 'zod';
import type { Caller } from '../../core/base/places.ts';
import type { Services } from './services.ts';

export interface Context extends Services {
  /** The command that asked: for a page, the one that opened it. */
  readonly caller: Caller;
  /** Aborted when the client unsubscribes or goes away. */
  readonly signal: AbortSignal;
}

export interface Route<Kind extends 'call' | 'stream', Schema extends z.ZodType, Output> {
  readonly kind: Kind;
  readonly input: Schema;
  /** Whether running it again, after it has failed half way, does no harm. */
  readonly canStartOver?: boolean;
  run(
    input: z.output<Schema>,
    context: Context,
  ): Kind extends 'call' ? Output | Promise<Output> : AsyncIterable<Output>;
}

/** A request with one answer. Input and output travel as JSON. */
export const call = <Schema extends z.ZodType, Output>(
  input: Schema,
  run: (input: z.output<Schema>, context: Context) => Output | Promise<Output>,
): Route<'call', Schema, Output> => ({ kind: 'call', input, run });

/** A request with many answers. The next is taken once the last has been written out. */
export const stream = <Schema extends z.ZodType, Output>(
  input: Schema,
  run: (input: z.output<Schema>, context: Context) => AsyncIterable<Output>,
): Route<'stream', Schema, Output> => ({ kind: 'stream', input, run });

/** A stream that only tells of a state, and so can start over at any time. */
export const watch: typeof stream = (input, run) => ({ ...stream(input, run), canStartOver: true });
