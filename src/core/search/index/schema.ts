import { PREFIX_MARK } from '../text/tokens.ts';

/** Raise it whenever the schema, a reader or the tokenizer changes: the index is then built anew. */
export const INDEX_VERSION = 1;

const FULL_TEXT = `content = '', contentless_delete = 1, tokenize = "ascii tokenchars '${PREFIX_MARK}'"`;

/** Dropped in this order. */
export const TABLES = [
  'conversation_words',
  'work_words',
  'conversation',
  'work',
  'passages',
  'outlines',
  'chunks',
  'details',
  'sources',
  'notes',
];

export const SCHEMA = `
  CREATE TABLE notes (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;

  CREATE TABLE sources (
    id INTEGER PRIMARY KEY, name TEXT NOT NULL UNIQUE, agent TEXT NOT NULL, store TEXT NOT NULL, key TEXT NOT NULL,
    first_seen INTEGER NOT NULL,
    -- Empty until the source has been read to its end.
    stamp TEXT NOT NULL DEFAULT '',
    gone INTEGER NOT NULL DEFAULT 0,
    -- Bytes that still await copying and tool indexing.
    pending INTEGER NOT NULL DEFAULT 0,
    -- Whether its place among copies and forks has been worked out.
    settled INTEGER NOT NULL DEFAULT 1,
    session_id TEXT, fork_of TEXT, excluded_cwd TEXT,
    -- Set on the one source that is shown for a session.
    ref TEXT,
    listing TEXT
  );
  CREATE INDEX sources_by_store ON sources (store, key, stamp, gone);
  CREATE INDEX sources_by_session ON sources (session_id);
  CREATE INDEX sources_by_ref ON sources (ref) WHERE ref IS NOT NULL;
  CREATE INDEX sources_by_parent ON sources (fork_of) WHERE fork_of IS NOT NULL;
  CREATE INDEX sources_pending ON sources (pending) WHERE pending > 0;
  CREATE INDEX sources_unsettled ON sources (id) WHERE NOT settled;
  CREATE INDEX sources_excluded ON sources (id) WHERE excluded_cwd IS NOT NULL;

  CREATE TABLE details (source INTEGER PRIMARY KEY, summary TEXT NOT NULL, origin TEXT NOT NULL, files TEXT NOT NULL, prompts TEXT NOT NULL);

  CREATE TABLE chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER NOT NULL, segment INTEGER NOT NULL, start INTEGER NOT NULL,
    end INTEGER NOT NULL, record INTEGER NOT NULL, position INTEGER NOT NULL, checksum INTEGER NOT NULL, state TEXT NOT NULL,
    has_work INTEGER NOT NULL DEFAULT 0
  );
  CREATE INDEX chunks_by_source ON chunks (source);
  CREATE TABLE outlines (chunk INTEGER PRIMARY KEY, data BLOB NOT NULL);
  CREATE TABLE passages (chunk INTEGER PRIMARY KEY, data BLOB NOT NULL);

  -- A row for each chunk.
  CREATE VIRTUAL TABLE conversation USING fts5(prompt, reply, ${FULL_TEXT});
  -- Row 2n holds the tool text of chunk n, and row 2n + 1 its reasoning. Without positions: a phrase is checked in the text.
  CREATE VIRTUAL TABLE work USING fts5(words, detail = none, ${FULL_TEXT});
  CREATE VIRTUAL TABLE conversation_words USING fts5vocab(conversation, row);
  CREATE VIRTUAL TABLE work_words USING fts5vocab(work, row);
  INSERT INTO conversation (conversation, rank) VALUES ('hashsize', 16777216), ('automerge', 8);
  INSERT INTO work (work, rank) VALUES ('hashsize', 16777216), ('automerge', 8);
`;
