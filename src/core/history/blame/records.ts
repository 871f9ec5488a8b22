// The recorded edits and commands that may bear on one worktree, and how much each match proves.
import path from 'node:path';
import { isWithin, realPath } from '../../base/paths.ts';
import type { Catalog } from '../../index/catalog.ts';
import {
  commitCommands,
  editsBetween,
  editsToFilesNamed,
  type RecordedCall,
  type RecordedCommit,
  type RecordedEdit,
} from '../../index/projections/edits.ts';
import type { SearchIndex } from '../../index/search-index.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import { ADDED } from '../../session/progress/line-codes.ts';
import type { Projects, ProjectSurvey } from '../projects.ts';
import { type Lines, matchEdit, type Run } from './runs.ts';

/** A tool call of a session that is neither deleted nor excluded. */
export interface Call {
  readonly row: SessionRow;
  readonly position: number;
  /** The session's start, where the agent records no time for a message. */
  readonly time: number;
  /** A fork has it only as a copy from its parent. */
  readonly isInherited: boolean;
}

/** A run of lines that is good evidence of who wrote them. */
export interface Claim extends Call, Run {
  readonly edit: RecordedEdit;
  /** Of the edit's changed lines, how many were found. */
  readonly share: number;
}

/** The least weight of a run that is not a whole hunk at the same path. A line of code weighs about 20. */
const NEEDED = {
  /** The edit was made to another path, so the file must have been moved. */
  otherPath: 90,
  /** It may be of another project, and little else of the edit is there. */
  alone: 60,
  /** The session is of this project, or much of the edit is there. */
  supported: 16,
};
const MUCH_OF_AN_EDIT = 0.3;
const MOST_OF_AN_EDIT = 0.6;
const RENAMED_WITHIN_MS = 3 * 24 * 3_600_000;

const withSlashes = (file: string) => file.normalize().replaceAll('\\', '/');

/** Puts the original before its copies in forks and resumed sessions. */
export const originalFirst = (a: Call, b: Call): number =>
  Number(a.isInherited) - Number(b.isInherited) ||
  a.row.createdAt - b.row.createdAt ||
  a.row.updatedAt - b.row.updatedAt ||
  a.row.ref.localeCompare(b.row.ref);

export class Records {
  readonly #index: SearchIndex;
  readonly #projects: Projects;
  readonly #worktree: string;
  readonly #rows: ReadonlyMap<number, SessionRow>;
  readonly #ownFrom = new Map<number, number>();
  #survey?: ProjectSurvey;
  #recent?: { time: number; edits: RecordedEdit[] };

  constructor(
    { index, catalog, projects }: { index: SearchIndex; catalog: Catalog; projects: Projects },
    worktree: string,
  ) {
    this.#index = index;
    this.#projects = projects;
    this.#worktree = worktree;
    this.#rows = new Map(catalog.rows.map((row) => [row.source, row]));
  }

  #callOf({ source, position, time }: RecordedCall): Call | undefined {
    const row = this.#rows.get(source);
    if (!row) return undefined;
    if (row.parent !== null && !this.#ownFrom.has(source))
      this.#ownFrom.set(source, this.#index.sources.summary(source)?.ownFrom ?? 0);
    const isInherited = position < (this.#ownFrom.get(source) ?? 0);
    return { row, position, time: time ?? row.createdAt, isInherited };
  }

  /** `unknown` for a folder that was never seen here, such as one of another machine. */
  #projectOf(row: SessionRow, file?: string): 'this' | 'other' | 'unknown' {
    const survey = (this.#survey ??= this.#projects.survey([this.#worktree]));
    const isHere = file && path.isAbsolute(file) && isWithin(realPath(file), this.#worktree);
    if (isHere || survey.belongsTo(survey.ofFolder(this.#worktree))(row)) return 'this';
    return survey.isInOtherRepository(row, this.#worktree) ? 'other' : 'unknown';
  }

  #claimsOf(edit: RecordedEdit, file: string, lines: Lines, change: number): Claim[] {
    const match = matchEdit(lines, edit.codes, change);
    const call = match && this.#callOf(edit);
    if (!call) return [];
    const given = withSlashes(edit.path);
    const folder = /^(?:[/~]|\w:)/.test(given) ? '' : withSlashes(call.row.cwd ?? '');
    const hasSamePath = path.posix.join('/', folder, given).endsWith(`/${withSlashes(file)}`);
    const runs = match.runs.filter(({ weight }) => hasSamePath || weight >= NEEDED.otherPath);
    const project = runs.length > 0 && this.#projectOf(call.row, edit.path);
    if (project === 'other') return [];
    const needed = project === 'this' || match.share >= MUCH_OF_AN_EDIT ? NEEDED.supported : NEEDED.alone;
    return runs
      .filter(({ weight, isWholeHunk }) => isWholeHunk || weight >= needed)
      .map((run) => ({ ...call, ...run, edit, share: match.share }));
  }

  /** The claims on the lines of a file, which is given by its path within the worktree. */
  claimsOn(file: string, lines: Lines, change: number): Claim[] {
    return editsToFilesNamed(this.#index.db, file).flatMap((edit) =>
      this.#claimsOf(edit, file, lines, change),
    );
  }

  /** For a new file that nothing claims: it may have been written under another name, in the days before. */
  claimsBeforeRename(file: string, lines: Lines, time: number): Claim[] {
    if (this.#recent?.time !== time)
      this.#recent = { time, edits: editsBetween(this.#index.db, time - RENAMED_WITHIN_MS, time) };
    return this.#recent.edits
      .flatMap((edit) => this.#claimsOf(edit, file, lines, ADDED))
      .filter(({ share }) => share >= MOST_OF_AN_EDIT);
  }

  /** The commands that printed a hash, or gave one of some subjects. */
  commitCommands(hash: string, subjects: readonly number[]): (Call & RecordedCommit)[] {
    return commitCommands(this.#index.db, hash, subjects).flatMap((command) => {
      const call = this.#callOf(command);
      return call ? { ...command, ...call } : [];
    });
  }

  isOfOtherProject({ row }: Call): boolean {
    return this.#projectOf(row) === 'other';
  }
}
