// Reads the agent's own records of a session, for a copy that keeps them as they are.
import path from 'node:path';
import { findAgent } from '../agents/agents.ts';
import type { OwnRecords } from '../agents/continuation.ts';
import { EntryWriter } from '../agents/toolkit/entry-writer.ts';
import { isObject, type JsonObject, objects } from '../base/json.ts';
import { asShown } from '../history/agent-files.ts';
import type { History, Located } from '../history/history.ts';
import type { OpenLog } from '../reading/chunks.ts';
import { cutLog, visitRecords } from '../reading/records.ts';

/** The format that holds a session, and the absolute path of its last log or of the one that is put back. */
export const logPlace = ({ origin }: Located, log = origin.logs.at(-1)?.path ?? '') => ({
  format: origin.store.format,
  file: path.join(origin.store.root, log),
});

/** Each log's records before the entry at position `end`. `mended` stands in for the session's logs. */
export function ownRecords(
  history: History,
  located: Located,
  end: number,
  mended?: readonly OpenLog[],
): OwnRecords {
  const { origin, session } = located;
  const isSessionWide = findAgent(session.agent)?.continuation?.isSessionWide;
  return asShown(history, located, (shown, reader) => {
    const state = reader.start(origin.source);
    const logs: JsonObject[][] = [];
    let position = 0;
    const isDone = () => position > end && !isSessionWide;
    const take = (record: JsonObject) => {
      const out = new EntryWriter();
      try {
        if (position <= end) reader.read(record, state, out);
      } catch {
        // A record that Rethread cannot read may still mean something to the agent.
      }
      if ((position += out.entries.length) <= end || isSessionWide?.(record)) logs.at(-1)?.push(record);
    };
    for (const { bytes } of mended ?? shown) {
      if (isDone()) break;
      logs.push([]);
      for (const { data } of cutLog(bytes, 'lines', 0))
        if (data && !isDone()) visitRecords(data, 'lines', { record: take, damage() {} });
    }
    return { ...logPlace(located), logs, isCut: end !== Infinity };
  });
}

/** With paths under one folder changed to another's, or the agent would go on editing the old files. */
export function withFolderChanged(records: OwnRecords, from: string, to: string): OwnRecords {
  const pattern = new RegExp(`(?<![\\w.-])${from.replace(/[^\w/]/g, '\\$&')}(?![\\w-]|\\.\\w)`, 'g');
  const changed = (value: unknown): unknown => {
    if (typeof value === 'string') return value.replace(pattern, () => to);
    if (Array.isArray(value)) return value.map(changed);
    // A model's provider rejects signed reasoning that was altered.
    if (!isObject(value) || value.signature || value.thinkingSignature) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [changed(key), changed(item)]));
  };
  return { ...records, logs: records.logs.map((log) => objects(changed(log))) };
}
