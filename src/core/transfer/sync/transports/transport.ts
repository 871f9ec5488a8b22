import { RethreadError } from '../../../base/errors.ts';

/** Named objects in a place that the user already has. Calls may run at the same time. */
export interface Transport {
  /** The names directly under a folder, of objects and folders alike, sorted. With `after`, only the later ones. */
  list(folder: string, after?: string): Promise<string[]>;
  /** Undefined if there is no such object. */
  get(key: string): Promise<Uint8Array | undefined>;
  /** A reader finds the object whole or as it was before. */
  put(key: string, bytes: Uint8Array): Promise<void>;
  /** If there is no such object, it removes what an interrupted `put` has left of it. */
  delete(key: string): Promise<void>;
  close(): Promise<void>;
}

export interface Patience {
  /** How long a request may make no progress. */
  readonly timeoutMs: number;
  /** The wait before each further try. */
  readonly backOffMs: readonly number[];
}

/** A failure that another try may not meet: a lost connection, a timeout, a busy server. */
export class TransientError extends Error {}

const MAX_OBJECT_BYTES = 256 * 1024 * 1024;

/** An object is held in memory, so a store must not be able to send one of any size. */
export function checkSize(key: string, bytes: number): void {
  if (bytes > MAX_OBJECT_BYTES)
    throw new RethreadError('refused', `The sync object ${key} is over 256 MB, which none of Rethread's is.`);
}

/** Leaves out drafts, and what other programs put in a folder, such as `.DS_Store` and conflicted copies. */
export const isObjectName = (name: string): boolean => /^[a-z\d][a-z\d.-]*$/.test(name);

export const objectNames = (names: readonly string[], after = ''): string[] =>
  names.filter((name) => isObjectName(name) && name > after).sort();

/** Where an object is written until it is whole. No listing shows it. */
export const draftOf = (key: string): string => key.replace(/[^/]+$/, `.$&.${crypto.randomUUID()}`);

/** Whether a name in an object's folder is one of its drafts. */
export const isDraftOf = (key: string, name: string): boolean =>
  name.startsWith(`.${key.split('/').at(-1)}.`);
