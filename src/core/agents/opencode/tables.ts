// Which rows make up a session. `credential`, `account`, `control_account` and `session_share` hold secrets.
import type { Database } from '../../base/sqlite.ts';
import { hasTable, type Row, selectParents, selectRows } from '../toolkit/rows.ts';

export interface Tables {
  readonly session: string;
  readonly message: string;
  /** SQL that changes when the last messages of session `s` do. It reads only columns in front of `data`. */
  newestRows(db: Database): string;
  /** SQL for whether session `s` is still in use in these tables. */
  isCurrent(db: Database): string;
  messages(db: Database, id: string): Iterable<Row>;
  /** What follows the messages. The session's own row changes with every turn, so it comes last. */
  otherRows(db: Database, id: string): Row[];
}

/** A prompt may be queued behind the reply that is being written. */
const UNFINISHED_MESSAGES = 2;

function newestRows(message: string, order: string, part: string | undefined): string {
  const parts = part
    ? `(SELECT count(*) || ':' || max(time_updated) FROM ${part} WHERE message_id = m.id)`
    : 'NULL';
  return `(SELECT group_concat(concat_ws(':', m.id, m.time_updated, ${parts}))
    FROM (SELECT id, time_updated FROM ${message} WHERE session_id = s.id
          ORDER BY ${order} LIMIT ${UNFINISHED_MESSAGES}) m)`;
}

const ownRows = (db: Database, table: string, key: string, id: string) =>
  selectRows(db, { table, key, where: 'session_id = ?' }, id);

const closingRows = (db: Database, session: string, id: string) => [
  ...selectRows(db, { table: 'event_sequence', key: 'aggregate_id', where: 'aggregate_id = ?' }, id),
  ...selectRows(db, { table: 'project', where: `id = (SELECT project_id FROM ${session} WHERE id = ?)` }, id),
  ...selectRows(db, { table: session, where: 'id = ?' }, id),
];

export const V1: Tables = {
  session: 'session',
  message: 'message',
  newestRows: () => newestRows('message', 'time_created DESC, id DESC', 'part'),
  // The upgrade copies every session and leaves the old rows behind.
  isCurrent: (db) =>
    hasTable(db, 'session_v2')
      ? 'NOT EXISTS (SELECT 1 FROM session_v2 WHERE id = s.id AND time_updated >= s.time_updated)'
      : 'true',
  messages: (db, id) =>
    selectParents(
      db,
      { table: 'message', where: 'session_id = ? ORDER BY time_created, id' },
      id,
      (message) => selectRows(db, { table: 'part', where: 'message_id = ? ORDER BY id' }, message),
    ),
  otherRows: (db, id) => [...ownRows(db, 'todo', 'position', id), ...closingRows(db, 'session', id)],
};

function messageChildren(db: Database, session: string, message: Row['id']): Row[] {
  const where = 'session_id = ? AND message_id = ?';
  const references = selectRows(db, { table: 'blob_ref', key: 'hash', where }, session, message);
  return [
    ...selectRows(
      db,
      { table: 'session_part', key: 'ordinal', where: 'message_id = ? ORDER BY ordinal' },
      message,
    ),
    ...references.flatMap(({ id }) => selectRows(db, { table: 'blob', key: 'hash', where: 'hash = ?' }, id)),
    ...references,
  ];
}

const INSTRUCTIONS_IN_USE = `hash IN (
  SELECT j.value FROM instruction_state, json_tree(json_array(json(initial_values), json(current_values))) j
  WHERE session_id = ?)`;

export const V2: Tables = {
  session: 'session_v2',
  message: 'session_message',
  newestRows: (db) =>
    newestRows('session_message', 'seq DESC', hasTable(db, 'session_part') ? 'session_part' : undefined),
  isCurrent: () => 'true',
  messages: (db, id) =>
    selectParents(db, { table: 'session_message', where: 'session_id = ? ORDER BY seq' }, id, (message) =>
      messageChildren(db, id, message),
    ),
  otherRows: (db, id) => [
    ...selectRows(db, { table: 'instruction_blob', key: 'hash', where: INSTRUCTIONS_IN_USE }, id),
    ...ownRows(db, 'instruction_entry', 'key', id),
    ...ownRows(db, 'instruction_state', 'session_id', id),
    ...closingRows(db, 'session_v2', id),
  ],
};
