// The edits and commits that sessions made, for blame. Lines and subjects are stored as hashes.
import { flatText } from '../../base/json.ts';
import type { Database, SqlValue } from '../../base/sqlite.ts';
import type { Entry, ResultEntry } from '../../session/entries.ts';
import type { ToolPart } from '../../session/model.ts';
import { editsOf, filesOfDiff, hasFailed } from '../../session/progress/edits.ts';
import { codesOfDiff, hashOfLine } from '../../session/progress/line-codes.ts';
import {
  commitCommandOf,
  plannedSubjects,
  printedCommits,
  pullRequestTitleOf,
} from '../../session/progress/results.ts';
import { keyOf } from '../../session/stub-fields.ts';
import type { Owner } from '../words/segment-table.ts';
import type { Projection } from './projection.ts';

/** Where and when a tool was called. */
export interface RecordedCall {
  readonly source: number;
  readonly position: number;
  readonly time: number | null;
}

export interface RecordedEdit extends RecordedCall {
  readonly path: string;
  /** See `line-codes.ts`. */
  readonly codes: Int32Array;
}

export interface RecordedCommit extends RecordedCall {
  /** As git printed it. */
  readonly hash: string | null;
  /** See `subjectKey`. */
  readonly subject: number | null;
  /** `subject`: it ran `git commit`. `plan`: it only spelled that command out. `pull-request`: the subject is a title. */
  readonly kind: 'subject' | 'plan' | 'pull-request';
}

type Row = [table: 'edits' | 'commits' | 'late_results', ...values: SqlValue[]];

const nameKey = (file: string) => keyOf(file.split(/[\\/]/).at(-1)!.normalize().toLowerCase());

/** A subject in a command is read only up to its first quotation mark, and a forge adds the pull request's number. */
export const subjectKey = (subject: string): number =>
  hashOfLine(subject.replace(/\s*\(#\d+\)$/, '').replace(/(?<=.{20})\\?["'].*/, ''));

const blobOf = (lines: readonly string[]) => new Uint8Array(codesOfDiff(lines).buffer);
const callKey = (callId: string | undefined) => (callId ? keyOf(callId) : null);

const rowsOfPlan = (text: string, position: number, time: number | null) =>
  plannedSubjects(text).map((subject): Row => [
    'commits',
    position,
    time,
    null,
    null,
    subjectKey(subject),
    'plan',
  ]);

function* rowsOfCall(call: ToolPart, position: number, time: number | null): Iterable<Row> {
  const key = callKey(call.callId);
  for (const { path, lines, isByShell } of editsOf(call))
    if (isByShell || !hasFailed(call))
      yield ['edits', position, time, isByShell ? null : key, nameKey(path), path, blobOf(lines)];
  const title = pullRequestTitleOf(call);
  if (title) yield ['commits', position, time, null, null, subjectKey(title), 'pull-request'];
  const command = commitCommandOf(call);
  if (!command) return yield* rowsOfPlan(flatText(call.input), position, time);
  const printed = printedCommits(call.output ?? '');
  const commits: { hash?: string; subject?: string }[] = printed.length > 0 ? printed : [command];
  for (const { hash = null, subject } of commits)
    yield ['commits', position, time, key, hash, subject ? subjectKey(subject) : null, 'subject'];
}

function* rowsOfLateResult(result: ResultEntry): Iterable<Row> {
  const [diff, otherDiff] = filesOfDiff(result.diff ?? '');
  const [commit] = printedCommits(result.output?.slice(0, 20_000) ?? '');
  const isFailure = hasFailed(result);
  const codes = diff && !otherDiff ? blobOf(diff.lines) : null;
  if (isFailure || codes || commit)
    yield [
      'late_results',
      callKey(result.callId),
      Number(isFailure),
      codes,
      commit?.hash ?? null,
      commit ? subjectKey(commit.subject) : null,
    ];
}

function* rowsOf(entries: readonly Entry[], firstPosition: number): Iterable<Row> {
  const results = new Map<string | undefined, ResultEntry>();
  for (const entry of entries) if (entry.kind === 'result') results.set(entry.callId, entry);
  const unclaimed = new Set(results.values());
  for (const [at, entry] of entries.entries()) {
    if (entry.kind !== 'message') continue;
    const [position, time] = [firstPosition + at, entry.time ?? null];
    for (const part of entry.parts) {
      if (part.type === 'plan') yield* rowsOfPlan(part.text, position, time);
      if (part.type !== 'tool') continue;
      const result = results.get(part.callId);
      const { output = part.output, isError = part.isError, diff = part.diff } = result ?? {};
      if (result) unclaimed.delete(result);
      // Field by field: copying parts of many shapes with `...` took a quarter of this projection's time.
      const { type, callId, name, input, files } = part;
      yield* rowsOfCall({ type, callId, name, input, files, output, isError, diff }, position, time);
    }
  }
  for (const result of unclaimed) yield* rowsOfLateResult(result);
}

export const edits: Projection = {
  name: 'edits',
  version: 1,
  schema: `
  -- A call is the key of its id, and a name that of the file's name. A shell's edit has no call, since no result undoes it.
  CREATE TABLE edits (
    chunk INTEGER NOT NULL, source INTEGER NOT NULL, position INTEGER NOT NULL, time INTEGER, call INTEGER,
    name INTEGER NOT NULL, path TEXT NOT NULL, codes BLOB NOT NULL
  );
  CREATE INDEX edits_by_chunk ON edits (chunk);
  CREATE INDEX edits_by_name ON edits (name);
  CREATE INDEX edits_by_time ON edits (time);
  CREATE TABLE commits (
    chunk INTEGER NOT NULL, source INTEGER NOT NULL, position INTEGER NOT NULL, time INTEGER, call INTEGER,
    hash TEXT, subject INTEGER, kind TEXT NOT NULL
  );
  CREATE INDEX commits_by_chunk ON commits (chunk);
  -- Results that lie in a later chunk than their calls. They override what the call alone told.
  CREATE TABLE late_results (
    chunk INTEGER NOT NULL, source INTEGER NOT NULL, call INTEGER, failed INTEGER NOT NULL, codes BLOB, hash TEXT, subject INTEGER
  );
  CREATE INDEX late_results_by_chunk ON late_results (chunk);
  CREATE INDEX late_results_by_call ON late_results (source, call);`,
  start(db) {
    const rows: [Owner, Row][] = [];
    return {
      add(owner, entries, position) {
        for (const row of rowsOf(entries, position)) rows.push([owner, row]);
      },
      finish() {
        const taken = rows.splice(0);
        return () => {
          for (const [{ chunk }, [table, ...values]] of taken) {
            const sql = `INSERT INTO ${table} SELECT id, source${', ?'.repeat(values.length)} FROM chunks WHERE id = ?`;
            db.run(sql, ...values, chunk);
          }
        };
      },
    };
  },
  drop(db, chunk) {
    for (const table of ['edits', 'commits', 'late_results'])
      db.run(`DELETE FROM ${table} WHERE chunk = ?`, chunk);
  },
};

const SUCCESSFUL_EDITS =
  'edits LEFT JOIN late_results AS late USING (source, call) WHERE late.failed IS NOT 1';

function editsWhere(db: Database, condition: string, ...values: number[]): RecordedEdit[] {
  const sql = `SELECT source, position, time, path, coalesce(late.codes, edits.codes) AS codes FROM ${SUCCESSFUL_EDITS} AND ${condition}`;
  // The driver gives an empty blob as null.
  const rows = db.all<RecordedCall & { path: string; codes: Uint8Array | null }>(sql, ...values);
  return db.decode(() =>
    rows.map((row) => ({ ...row, codes: new Int32Array(new Uint8Array(row.codes ?? []).buffer) })),
  );
}

/** The edits to every file that has the same name as this one, in any folder. */
export const editsToFilesNamed = (db: Database, file: string): RecordedEdit[] =>
  editsWhere(db, 'name = ?', nameKey(file));

export const editsBetween = (db: Database, from: number, to: number): RecordedEdit[] =>
  editsWhere(db, 'time BETWEEN ? AND ?', from, to);

/** By source, the files that it edited: all, or those with the same name as `file`. */
export function editedFiles(db: Database, file?: string): Map<number, string[]> {
  const named = file === undefined ? [] : [nameKey(file)];
  const bySource = `SELECT source, json_group_array(DISTINCT path) AS paths FROM ${SUCCESSFUL_EDITS} ${named.length > 0 ? 'AND name = ?' : ''} GROUP BY source`;
  return db.map('source, json(paths)', `(${bySource})`, ...named);
}

/** The commands that printed this hash, or a start or an extension of it, or that gave one of these subjects. */
export function commitCommands(db: Database, hash: string, subjects: readonly number[]): RecordedCommit[] {
  const sql = `SELECT * FROM (
      SELECT source, position, time, kind, coalesce(late.hash, commits.hash) AS hash, coalesce(late.subject, commits.subject) AS subject
      FROM commits LEFT JOIN late_results AS late USING (source, call)
    ) WHERE instr(?1, hash) = 1 OR instr(hash, ?1) = 1 OR subject IN (SELECT value FROM json_each(?2))`;
  return db.all(sql, hash, JSON.stringify(subjects));
}
