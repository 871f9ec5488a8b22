// Helpers for describing a new or restored session.
import { NEWLINE } from '../../base/bytes.ts';
import { type JsonObject, object, parseJson } from '../../base/json.ts';
import type { StoreFormat } from '../agent.ts';
import type { Continuation, Destination, KeptSession, NewFile, Written } from '../continuation.ts';

export const jsonLines = (records: readonly object[]): string =>
  records.map((record) => `${JSON.stringify(record)}\n`).join('');

/** Times that ascend and end now, one for each of so many turns. */
export const turnTime = ({ now }: Destination, at: number, count: number): number => now - count + at;

export const isoTime = (time: number): string => new Date(time).toISOString();

export const writtenFiles = (
  format: StoreFormat,
  id: string,
  { env, home }: Destination,
  files: readonly NewFile[],
): Written => ({ id, format: format.name, root: format.root(env, home), files });

/** The kept files whose path is one that a session of this agent has, side files first. */
export const keptFiles = ({ sideFiles, logs }: KeptSession, known: RegExp): NewFile[] =>
  [...sideFiles, ...logs].filter(({ path }) => known.test(path));

/** For an agent whose files are tied to their folder in ways that Rethread does not rewrite. */
export const putBackInPlace =
  (known: RegExp): Continuation['putBack'] =>
  (kept) =>
    kept.movedTo
      ? {
          refused:
            'The agent no longer has this session, and it can be put back only for its recorded folder.',
        }
      : { files: keptFiles(kept, known), differences: [] };

/** Changes the first record of a log, and no other byte. */
export function withHeader(log: Buffer, change: (header: JsonObject) => JsonObject): Buffer {
  const end = log.includes(NEWLINE) ? log.indexOf(NEWLINE) : log.length;
  const header = change(object(parseJson(new TextDecoder().decode(log.subarray(0, end)))));
  return Buffer.concat([Buffer.from(JSON.stringify(header)), log.subarray(end)]);
}
