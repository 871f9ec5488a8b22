import { useEffect, useState } from 'react';
import { messageOf } from '../../../core/base/errors.ts';
import type { CallName, Input, Output, StreamName } from '../../client/client.ts';
import { api } from './connection.ts';

export interface Answer<Value> {
  /** When the input changes, the last value stays until the new one is there, so that nothing flickers. */
  readonly value?: Value;
  readonly error?: string;
  /** Whether the value or error belongs to the present input. */
  readonly isCurrent: boolean;
}

type Settle<Value> = (outcome: { value?: Value; error?: string }) => void;

function useAnswer<Value>(key: string | null, start: (settle: Settle<Value>) => () => void): Answer<Value> {
  const [state, setState] = useState<{ key?: string; value?: Value; error?: string }>({});
  // The key stands for everything that `start` uses.
  useEffect(() => (key === null ? undefined : start((outcome) => setState({ key, ...outcome }))), [key]);
  if (key === null) return { isCurrent: false };
  return {
    value: state.value,
    error: state.key === key ? state.error : undefined,
    isCurrent: state.key === key,
  };
}

const keyOf = (name: string, input: unknown) => (input === null ? null : JSON.stringify([name, input]));

/**
 * The latest event of a stream. A null input asks for nothing. When the server goes, what was shown stays, but a new
 * input gets an error. With `keepsLast` it does not, for the parts that the window cannot do without.
 */
export function useStream<Name extends StreamName>(
  name: Name,
  input: Input<Name> | null,
  { keepsLast = false } = {},
): Answer<Output<Name>> {
  return useAnswer(keyOf(name, input), (settle) => {
    let keepsValue = keepsLast;
    return api.subscribe(
      name,
      input as Input<Name>,
      (value) => {
        keepsValue = true;
        settle({ value });
      },
      (error) => error && !(api.isClosed && keepsValue) && settle({ error: error.message }),
    );
  });
}

/** The answer to a call, made again when the input changes. A null input asks for nothing. */
export function useCall<Name extends CallName>(name: Name, input: Input<Name> | null): Answer<Output<Name>> {
  return useAnswer(keyOf(name, input), (settle) => {
    let isWanted = true;
    api.call(name, ...([input] as never)).then(
      (value) => isWanted && settle({ value }),
      (error: unknown) => isWanted && settle({ error: messageOf(error) }),
    );
    return () => (isWanted = false);
  });
}
