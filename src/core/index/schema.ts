/** Raise it when `SCHEMA` changes: the index is then built anew. A reader and a projection have versions of their own. */
export const INDEX_VERSION = 13;

export const HAS_OUTPUT_FILES = `instr(summary, '"outputFiles":["') > 0`;

export const HAS_OTHER_FOLDERS = `instr(summary, '"otherFolders":["') > 0`;

export const ENDS_IN_ERROR = `instr(summary, '"end":{"kind":"error"') + instr(summary, '"end":{"kind":"limit"') > 0`;

export const SCHEMA = `
  CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;
  CREATE TABLE projections (name TEXT PRIMARY KEY, version INTEGER NOT NULL) WITHOUT ROWID;

  CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL UNIQUE, agent TEXT NOT NULL, store TEXT NOT NULL, key TEXT NOT NULL,
    first_seen INTEGER NOT NULL,
    -- Empty until the source has been read to its end.
    stamp TEXT NOT NULL DEFAULT '',
    gone INTEGER NOT NULL DEFAULT 0,
    -- Bytes that some projection still lacks.
    pending INTEGER NOT NULL DEFAULT 0,
    -- Whether it was read by an earlier version of its reader.
    outdated INTEGER NOT NULL DEFAULT 0,
    -- Whether its place among copies and forks has been worked out.
    settled INTEGER NOT NULL DEFAULT 1,
    -- The latest revision of its originals, and whether the text of earlier ones awaits indexing.
    revision INTEGER NOT NULL DEFAULT 1, revised INTEGER NOT NULL DEFAULT 0,
    session_id TEXT, fork_of TEXT, excluded_cwd TEXT,
    -- See Facts.handsOver.
    hands_over TEXT, takes_over TEXT,
    -- Set on the one source that is shown for a session.
    ref TEXT,
    -- What lists show. A source with no message has no title.
    title TEXT, cwd TEXT, branch TEXT, created_at INTEGER, updated_at INTEGER, parent_id TEXT, relation TEXT,
    scripted INTEGER, archived INTEGER
  );
  CREATE INDEX sources_by_store ON sources (store, key, stamp, gone);
  CREATE INDEX sources_by_session ON sources (session_id);
  CREATE INDEX sources_by_ref ON sources (ref) WHERE ref IS NOT NULL;
  CREATE INDEX sources_latest ON sources (updated_at DESC, ref, relation, archived, title) WHERE ref IS NOT NULL;
  CREATE INDEX sources_by_folder ON sources (cwd) WHERE ref IS NOT NULL;
  CREATE INDEX sources_by_parent ON sources (fork_of) WHERE fork_of IS NOT NULL;
  CREATE INDEX sources_handing_over ON sources (hands_over) WHERE hands_over IS NOT NULL;
  CREATE INDEX sources_taking_over ON sources (takes_over) WHERE takes_over IS NOT NULL;
  CREATE INDEX sources_continuing ON sources (parent_id) WHERE relation = 'continuation';
  CREATE INDEX sources_pending ON sources (pending) WHERE pending > 0;
  CREATE INDEX sources_revised ON sources (id) WHERE revised;
  CREATE INDEX sources_unsettled ON sources (id) WHERE NOT settled;
  CREATE INDEX sources_excluded ON sources (id) WHERE excluded_cwd IS NOT NULL;

  -- When each source last changed in a way that lists show, so that a process need not read them all again.
  CREATE TABLE relisted (turn INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER NOT NULL UNIQUE);
  CREATE TRIGGER relist AFTER UPDATE OF ref, gone, title, parent_id ON sources WHEN coalesce(old.ref, new.ref) IS NOT NULL
    BEGIN REPLACE INTO relisted (source) VALUES (old.id); END;
  CREATE TRIGGER unlist AFTER DELETE ON sources BEGIN REPLACE INTO relisted (source) VALUES (old.id); END;

  CREATE TABLE details (source INTEGER PRIMARY KEY, summary TEXT NOT NULL, origin TEXT NOT NULL, files TEXT NOT NULL, prompts TEXT NOT NULL);
  CREATE INDEX details_with_output ON details (source) WHERE ${HAS_OUTPUT_FILES};
  CREATE INDEX details_with_folders ON details (source) WHERE ${HAS_OTHER_FOLDERS};
  CREATE INDEX details_with_error ON details (source) WHERE ${ENDS_IN_ERROR};
  CREATE TABLE own_parts (source INTEGER PRIMARY KEY, part TEXT NOT NULL);

  -- See title-table.ts. Stale is 1 when the source's own title needs settling, and 2 when its neighbours' do too.
  CREATE TABLE titles (
    source INTEGER PRIMARY KEY, stale INTEGER NOT NULL DEFAULT 2, adjusted TEXT, head TEXT NOT NULL, created_at INTEGER NOT NULL,
    sources TEXT NOT NULL
  );
  CREATE INDEX titles_alike ON titles (head, created_at);
  CREATE INDEX titles_stale ON titles (source) WHERE stale > 0;

  CREATE TABLE chunks (
    id INTEGER PRIMARY KEY AUTOINCREMENT, source INTEGER NOT NULL, log_index INTEGER NOT NULL, start INTEGER NOT NULL,
    end INTEGER NOT NULL, record INTEGER NOT NULL, position INTEGER NOT NULL, checksum INTEGER NOT NULL, state TEXT NOT NULL,
    -- A bit for each projection that has it.
    projected INTEGER NOT NULL DEFAULT 0
  );
  CREATE INDEX chunks_by_source ON chunks (source);
  CREATE TABLE skeletons (chunk INTEGER PRIMARY KEY, stubs BLOB NOT NULL, details TEXT NOT NULL, checksum INTEGER NOT NULL);
  CREATE TABLE passages (chunk INTEGER PRIMARY KEY, text BLOB NOT NULL, checksum INTEGER NOT NULL);
  -- Chunks of what only earlier revisions said. They lie in no log, so they hold their entries themselves.
  CREATE TABLE earlier (chunk INTEGER PRIMARY KEY, count INTEGER NOT NULL, stubs BLOB NOT NULL, entries BLOB NOT NULL, checksum INTEGER NOT NULL);
  -- The revisions that have been compared with a session, and whether each added to it.
  CREATE TABLE compared (source INTEGER, revision TEXT, has_added INTEGER NOT NULL, PRIMARY KEY (source, revision)) WITHOUT ROWID;
`;
