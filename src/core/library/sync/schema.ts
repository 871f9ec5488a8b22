/** A migration step: never edit it. docs/sync.md has the words. */
export const SYNC_TABLES = `
  CREATE TABLE sync_series (id TEXT PRIMARY KEY, record TEXT NOT NULL) STRICT, WITHOUT ROWID;
  CREATE TABLE sync_packs (
    key TEXT PRIMARY KEY, hash TEXT NOT NULL, condition INTEGER NOT NULL, has_texts INTEGER NOT NULL,
    is_read INTEGER NOT NULL DEFAULT 0
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX sync_packs_unread ON sync_packs (key) WHERE has_texts AND NOT is_read;
  CREATE TABLE sync_pieces (
    pack TEXT, place INTEGER, stream TEXT NOT NULL, start INTEGER NOT NULL, end INTEGER NOT NULL, PRIMARY KEY (pack, place)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX sync_pieces_by_stream ON sync_pieces (stream, start, end);
  CREATE TABLE sync_streams (
    id TEXT PRIMARY KEY, device TEXT NOT NULL, size INTEGER NOT NULL DEFAULT 0, content_hash TEXT NOT NULL DEFAULT '',
    stored INTEGER NOT NULL DEFAULT 0, name TEXT NOT NULL UNIQUE, description TEXT
  ) STRICT;
  CREATE INDEX sync_streams_sizes ON sync_streams (name, size, stored);
  CREATE INDEX sync_streams_by_content ON sync_streams (content_hash);
  CREATE TABLE sync_events (
    kind TEXT, key TEXT, field TEXT, pack TEXT, clock INTEGER NOT NULL, device TEXT NOT NULL,
    PRIMARY KEY (kind, key, field, pack)
  ) STRICT, WITHOUT ROWID;
  CREATE INDEX sync_events_in_packs ON sync_events (pack) WHERE pack <> '';
  CREATE TABLE sync_values (name TEXT PRIMARY KEY, value TEXT NOT NULL) STRICT, WITHOUT ROWID;`;
