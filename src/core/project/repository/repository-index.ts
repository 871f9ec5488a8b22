import { hash } from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import { type Env, findPlaces } from '../../base/places.ts';
import { createPrivateFile } from '../../base/private-files.ts';
import { damagedFile, Database, removeDatabase } from '../../base/sqlite.ts';
import { worktreeOf } from '../worktree.ts';
import { listFiles } from './files.ts';
import { languageOf } from './languages.ts';
import type { Symbols } from './symbols.ts';

/** Raise it whenever the schema or what is read from a file changes. */
const VERSION = 1;
/** Larger sources are generated or bundled. They are listed, without symbols. */
const PARSED_BYTES = 512 * 1024;
const FILES_PER_WRITE = 100;

export interface IndexedFile extends Partial<Symbols> {
  readonly path: string;
}

export interface IndexReport {
  readonly worktree: string;
  readonly files: number;
  readonly symbols: number;
  /** Files that were new or changed, and so were read. */
  readonly changed: number;
  readonly removed: number;
  /** File counts, most first. */
  readonly languages: Readonly<Record<string, number>>;
}

export type OnIndexProgress = (done: number, total: number) => void;

const indexFile = (worktree: string, env: Env) =>
  path.join(findPlaces(env).cache, 'indexes', `${hash('sha256', worktree).slice(0, 24)}-${VERSION}.db`);

function open(file: string): Database {
  createPrivateFile(file);
  const db = new Database(file);
  db.setUp(() => {
    db.useWal();
    db.exec(`PRAGMA synchronous = NORMAL;
    CREATE TABLE IF NOT EXISTS files (path TEXT PRIMARY KEY, stamp TEXT NOT NULL, count INTEGER NOT NULL, symbols TEXT NOT NULL);
    -- So that a refresh need not read past the symbols.
    CREATE INDEX IF NOT EXISTS stamps ON files (path, stamp, count)`);
  });
  return db;
}

/** Removes the index if the error is damage in it. Any other error is thrown. */
function discardDamaged(error: unknown): void {
  const file = damagedFile(error);
  if (!file) throw error;
  removeDatabase(file);
}

/** Links are not followed: they may lead out of the worktree. */
function stampOf(file: string): string | undefined {
  try {
    const stats = fs.lstatSync(file);
    return stats.isFile() ? `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs} ${stats.ino}` : undefined;
  } catch {
    return undefined;
  }
}

async function symbolsOf(file: string, stamp: string): Promise<Symbols | undefined> {
  const language = languageOf(file);
  if (!language || Number.parseInt(stamp) > PARSED_BYTES) return undefined;
  const text = await fs.promises.readFile(file, 'utf8').catch(() => undefined);
  if (!text || text.includes('\0')) return undefined;
  return (await import('./symbols.ts')).readSymbols(text, language);
}

function countLanguages(files: Iterable<string>): Record<string, number> {
  const counts = new Map<string, number>();
  for (const file of files) {
    const name = languageOf(file)?.name;
    if (name) counts.set(name, (counts.get(name) ?? 0) + 1);
  }
  return Object.fromEntries([...counts].sort((a, b) => b[1] - a[1]));
}

async function update(folder: string, env: Env, onProgress?: OnIndexProgress): Promise<IndexReport> {
  const worktree = worktreeOf(folder);
  const db = open(indexFile(worktree, env));
  try {
    const stamps = new Map<string, string>();
    for (const file of await listFiles(worktree, env)) {
      const stamp = stampOf(`${worktree}/${file}`);
      if (stamp) stamps.set(file, stamp);
    }
    const known = db.map<string, string>('path, stamp', 'files');
    const removed = [...known.keys()].filter((file) => !stamps.has(file));
    const changed = [...stamps].filter(([file, stamp]) => known.get(file) !== stamp);
    db.write(() => {
      for (const file of removed) db.run('DELETE FROM files WHERE path = ?', file);
    });
    for (let done = 0; done < changed.length; done += FILES_PER_WRITE) {
      onProgress?.(done, changed.length);
      const rows: [string, string, number, string][] = [];
      for (const [file, stamp] of changed.slice(done, done + FILES_PER_WRITE)) {
        const symbols = await symbolsOf(path.join(worktree, file), stamp);
        rows.push([file, stamp, symbols?.definitions.length ?? 0, JSON.stringify(symbols ?? {})]);
      }
      db.write(() => {
        for (const row of rows) db.run('INSERT OR REPLACE INTO files VALUES (?, ?, ?, ?)', ...row);
      });
    }
    return {
      worktree,
      files: stamps.size,
      symbols: db.value<number>('SELECT sum(count) FROM files') ?? 0,
      changed: changed.length,
      removed: removed.length,
      languages: countLanguages(stamps.keys()),
    };
  } finally {
    db.close();
  }
}

/** Builds or refreshes the cached index of a folder's worktree. An interrupted run keeps what it has done. */
export const refreshRepository = (
  folder: string,
  env: Env,
  onProgress?: OnIndexProgress,
): Promise<IndexReport> =>
  update(folder, env, onProgress).catch((error: unknown) => {
    discardDamaged(error);
    return update(folder, env, onProgress);
  });

/** The index as it stands, by path. Empty if it was never built, or is damaged. */
export function indexedFiles(folder: string, env: Env): IndexedFile[] {
  const file = indexFile(worktreeOf(folder), env);
  if (!fs.existsSync(file)) return [];
  let db: Database | undefined;
  try {
    db = open(file);
    return db
      .all<{ path: string; symbols: string }>('SELECT path, symbols FROM files ORDER BY path')
      .map((row) => ({ path: row.path, ...(JSON.parse(row.symbols) as Partial<Symbols>) }));
  } catch (error) {
    db?.close();
    discardDamaged(error);
    return [];
  } finally {
    db?.close();
  }
}
