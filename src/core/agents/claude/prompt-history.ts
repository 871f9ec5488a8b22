// Claude Code lists every typed prompt in history.jsonl, which outlives the sessions that it deletes.
import { checksum } from '../../base/bytes.ts';
import { type JsonObject, object, parseJson, string, time } from '../../base/json.ts';
import type { Reader, Source, StoreFormat } from '../agent.ts';
import { noticePart, textPart } from '../toolkit/parts.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { transcripts } from './transcripts.ts';

const FILE = 'history.jsonl';
const SESSION_ID = /"sessionId": ?"([^"\\]+)"[^{]*$/;

/** Early versions recorded no session: a folder's prompts of one day stand for one. */
function sessionOf(line: string): string | undefined {
  const id = SESSION_ID.exec(line.slice(-200))?.[1];
  if (id) return id;
  const { sessionId, project, timestamp } = object(parseJson(line));
  const at = time(timestamp);
  const day = at && new Date(at).toISOString().slice(0, 10);
  return string(sessionId) ?? (day ? `prompts-${day}-${checksum(String(project)).toString(16)}` : undefined);
}

let last: { version: string; sessions: Map<string, string> } | undefined;

/** Remembered, because every session's `open` needs the one file. */
function linesBySession(scan: StoreScan): Map<string, string> {
  const version = scan.root + scan.measure([FILE]).stamp;
  if (last?.version === version) return last.sessions;
  const sessions = new Map<string, string>();
  const known = scan.problems.length;
  for (const line of scan.text(FILE)?.split('\n') ?? []) {
    const id = sessionOf(line);
    if (id) sessions.set(id, `${sessions.get(id) ?? ''}${line}\n`);
  }
  if (scan.problems.length === known) last = { version, sessions };
  return sessions;
}

function* discover(scan: StoreScan): Iterable<Source> {
  const projects = scan.list('projects').folders;
  const present = new Set(projects.flatMap((project) => scan.list(`projects/${project}`).files));
  const { modifiedAt } = scan.measure([FILE]);
  for (const [id, lines] of linesBySession(scan)) {
    if (present.has(`${id}.jsonl`)) continue;
    yield {
      key: id,
      id,
      stamp: `${lines.length}:${checksum(lines)}`,
      size: lines.length,
      modifiedAt,
      paths: [FILE],
    };
  }
}

function withPastes(display: string, pastes: JsonObject): string {
  return display.replace(
    /\[Pasted text #(\d+)[^\]]{0,30}\]/g,
    (mark, n: string) => string(object(pastes[n]).content) ?? mark,
  );
}

const reader: Reader<null> = {
  start: () => null,
  read(record, _state, out) {
    const text = withPastes(string(record.display) ?? '', object(record.pastedContents));
    const at = time(record.timestamp);
    out.note({ cwd: string(record.project), promptsOnly: true });
    if (/^(?:!|\/[\w:-]+(?:\s|$))/.test(text))
      out.message({ role: 'system', time: at, parts: [noticePart('command', text)] });
    else out.message({ role: 'user', time: at, parts: [textPart(text)] });
  },
};

export const promptHistory: StoreFormat = {
  name: 'prompt-history',
  root: (env, home) => transcripts.root(env, home),
  watched: () => [FILE],
  discover,
  open: (scan, { id }) => ({
    logs: [{ path: FILE, shape: 'extract', load: () => Buffer.from(linesBySession(scan).get(id) ?? '') }],
  }),
  reader,
};
