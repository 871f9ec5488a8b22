import fs from 'node:fs';
import path from 'node:path';
import { type Needle, NEEDLES_FILE } from './needles.ts';

export interface SessionFile {
  readonly id: string;
  readonly agent: string;
  /** From the home. */
  readonly file: string;
  readonly bytes: number;
}

export interface Corpus {
  readonly folder: string;
  readonly sessions: readonly SessionFile[];
  readonly largest: SessionFile;
  /** Of the median size. */
  readonly typical: SessionFile;
  readonly bytes: number;
  readonly needles: readonly Needle[];
  /** Occurs once, in a prompt. */
  readonly rare: Needle;
}

export const isCorpus = (folder: string): boolean => fs.existsSync(path.join(folder, NEEDLES_FILE));

export function readCorpus(folder: string): Corpus {
  const sessions = fs
    .readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .flatMap((file) => {
      const [, agent, id] = /^\.(claude|codex)\/.*([\da-f-]{36})\.jsonl$/.exec(file) ?? [];
      return agent && id ? [{ id, agent, file, bytes: fs.statSync(path.join(folder, file)).size }] : [];
    })
    .sort((a, b) => b.bytes - a.bytes);
  const needles = JSON.parse(fs.readFileSync(path.join(folder, NEEDLES_FILE), 'utf8')) as Needle[];
  const [largest, typical, rare] = [sessions[0], sessions[sessions.length >> 1], needles[0]];
  if (!largest || !typical || !rare) throw new Error(`${folder} has no sessions or no needles.`);
  const bytes = sessions.reduce((sum, session) => sum + session.bytes, 0);
  return { folder, sessions, largest, typical, bytes, needles, rare };
}

export const refOf = ({ agent, id }: SessionFile): string => `${agent}:${id}`;

/** Fills a home with hard links. The largest session is a copy, so that appending to it leaves the corpus alone. */
export function linkCorpus({ folder, sessions, largest }: Corpus, home: string): void {
  const canLink =
    fs.statSync(folder).dev === fs.statSync(home).dev && fs.statSync(folder).uid === fs.statSync(home).uid;
  for (const session of sessions) {
    const [from, to] = [path.join(folder, session.file), path.join(home, session.file)];
    fs.mkdirSync(path.dirname(to), { recursive: true });
    if (canLink && session !== largest) fs.linkSync(from, to);
    else fs.cpSync(from, to, { preserveTimestamps: true });
  }
}
