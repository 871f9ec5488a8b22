// Everything goes through OpenCode's own import: its database is never written to.
import { type JsonObject, list, number, object, objects, parseJson, string } from '../../base/json.ts';
import type {
  Continuation,
  Destination,
  Import,
  KeptSession,
  NewSession,
  Restoration,
  Written,
} from '../continuation.ts';
import { parseCommentedJson } from '../toolkit/commented-json.ts';
import { releaseOf } from '../toolkit/release.ts';
import { tablesV1, tablesV2 } from './database.ts';
import { type Dialect, type Head, VERSION_1, VERSION_2 } from './documents.ts';
import { OPENCODE, type Product } from './product.ts';

const ROW_ID = /"((?:msg|prt)_\w+)(?=\\*")/g;

export const sessionIdFrom = (uuid: string): string => `ses_${uuid.replaceAll('-', '').slice(-26)}`;

const installed = (version: () => string) =>
  (releaseOf(version())?.major ?? 2) >= 2
    ? { format: tablesV2, dialect: VERSION_2 }
    : { format: tablesV1, dialect: VERSION_1 };

const importOf = (
  dialect: Dialect,
  head: Head,
  cwd: string,
  messages: () => readonly JsonObject[],
): Import => ({
  content: () => JSON.stringify(dialect.document(head, messages(), cwd)),
  args: (file) => [...dialect.importArgs, file],
});

function written(
  { id: uuid, title }: NewSession,
  to: Destination,
  messages: (dialect: Dialect, id: string) => JsonObject[],
): Written {
  const { format, dialect } = installed(to.version);
  const id = sessionIdFrom(uuid);
  const head = { id, title, created: to.now, updated: to.now };
  return {
    id,
    format: format.name,
    root: format.root(to.env, to.home),
    files: [],
    import: importOf(dialect, head, to.cwd, () => messages(dialect, id)),
  };
}

/** Ids are unique in the whole database. A common ending keeps their order, and every reference follows. */
function withNewIds(records: readonly JsonObject[], ending: string): JsonObject[] {
  const own = new Set(records.flatMap((record) => [record, ...objects(record.children)]).map(({ id }) => id));
  const renamed = (whole: string, id: string) => (own.has(id) ? whole + ending : whole);
  return objects(parseJson(JSON.stringify(records).replace(ROW_ID, renamed)));
}

export function restoration(dialect: Dialect, { id, logs }: KeptSession, cwd: string): Restoration {
  const records = logs.flatMap((log) => objects(log.content().toString().split('\n').map(parseJson)));
  const row = object(records.at(-1)?.row);
  const [created = 0, updated = 0] = [number(row.time_created), number(row.time_updated)];
  const head = { id, title: string(row.title) ?? '', created, updated, row };
  return {
    files: [],
    import: importOf(dialect, head, cwd, () => dialect.fromRows(records, id)),
    differences: ["Its messages go back through the agent's import, which makes the session's own row anew."],
  };
}

export const instructionsOf =
  ({ prefix }: Product): Continuation['instruct'] =>
  (text, { env, save }) => {
    const variable = `${prefix}_CONFIG_CONTENT`;
    const own = parseCommentedJson(env[variable]);
    const instructions = [...list(own.instructions), save('notes.md', text)];
    return { env: { [variable]: JSON.stringify({ ...own, instructions }) } };
  };

export const continuation: Continuation = {
  options: {
    oneOff: '-p --prompt',
    switches: '--auto --fork --mdns --print-logs --pure --standalone',
  },
  instruct: instructionsOf(OPENCODE),
  prompt: (text, version) => (installed(version).format === tablesV1 ? undefined : [`--prompt=${text}`]),
  start: (prompt, files) => ({ args: [`--prompt=${prompt(files)}`] }),
  fork: ({ id, version }) =>
    installed(version).format === tablesV1 ? { args: ['--session', id, '--fork'] } : undefined,

  write: (session, turns, to) => written(session, to, (dialect, id) => dialect.fromTurns(turns, id, to)),

  copy: (session, { logs, format }, to) =>
    format === installed(to.version).format.name
      ? written(session, to, (dialect, id) =>
          dialect.fromRows(withNewIds(logs.flat(), session.id.slice(0, 8)), id),
        )
      : undefined,

  putBack(kept, _store, { cwd, version }) {
    const dialect = { [tablesV1.name]: VERSION_1, [tablesV2.name]: VERSION_2 }[kept.format];
    if (!dialect || (version() && dialect !== installed(version).dialect))
      return {
        refused: 'OpenCode no longer has this session, and the installed version cannot import its format.',
      };
    return restoration(dialect, kept, cwd);
  },
};
