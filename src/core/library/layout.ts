// The names in a library's folder. docs/storage.md says what each holds.
import fs from 'node:fs';
import path from 'node:path';
import { sha256 } from '../base/sha256.ts';

export const ENTRIES = {
  database: 'library.db',
  originals: 'originals',
  sessions: 'sessions',
  chats: 'chats',
  agentLists: 'agent-lists',
  drafts: 'drafts',
  terminals: 'terminals',
  backups: 'backups',
  damaged: 'damaged',
  incoming: 'incoming',
} as const;

export type Layout = Readonly<Record<keyof typeof ENTRIES, string>>;

export function layoutOf(folder: string): Layout {
  // Normalised once. Joining each name would make V8 start its optimiser in every command, at a cost of 5 MB.
  const start = path.join(folder, path.sep);
  return Object.fromEntries(Object.entries(ENTRIES).map(([use, name]) => [use, start + name])) as Layout;
}

/** A file name for any text. */
export const hashedName = (text: string): string => sha256(text).slice(0, 24);

/** None unless it is a folder. With a separator at its end, a path exists only if it is one. */
export const namesIn = (folder: string): string[] =>
  fs.existsSync(folder + path.sep) ? fs.readdirSync(folder) : [];

export const entriesOf = (folder: string): string[] => namesIn(folder).map((name) => path.join(folder, name));
