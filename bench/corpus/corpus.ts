import fs from 'node:fs';
import path from 'node:path';
import { type Needle, NEEDLES_FILE } from './needles.ts';

export interface SessionFile {
  readonly id: string;
  readonly agent: 'claude' | 'codex';
  /** From the home. */
  readonly file: string;
  readonly bytes: number;
}

export interface Corpus {
  readonly folder: string;
  readonly isReal: boolean;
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

const bytesOf = (sessions: readonly SessionFile[]) => sessions.reduce((sum, { bytes }) => sum + bytes, 0);

/** Only these folders are read, since the agents' own also hold credentials. */
const STORES = { claude: '.claude/projects', codex: '.codex/sessions' };

export const sessionFilesIn = (home: string): SessionFile[] =>
  (['claude', 'codex'] as const).flatMap((agent) => {
    const store = path.join(home, STORES[agent]);
    const names = fs.existsSync(store) ? fs.readdirSync(store, { recursive: true, encoding: 'utf8' }) : [];
    return names.flatMap((name) => {
      const [id, file] = [/([\da-f-]{36})\.jsonl$/.exec(name)?.[1], path.join(STORES[agent], name)];
      return id ? [{ id, agent, file, bytes: fs.statSync(path.join(home, file)).size }] : [];
    });
  });

export function readCorpus(folder: string, { isReal = false } = {}): Corpus {
  const sessions = sessionFilesIn(folder).sort((a, b) => b.bytes - a.bytes);
  const needles = JSON.parse(fs.readFileSync(path.join(folder, NEEDLES_FILE), 'utf8')) as Needle[];
  const [largest, typical, rare] = [sessions[0], sessions[sessions.length >> 1], needles[0]];
  if (!largest || !typical || !rare) throw new Error(`${folder} has no sessions or no needles.`);
  return { folder, isReal, sessions, largest, typical, bytes: bytesOf(sessions), needles, rare };
}

export const sizeOf = ({ sessions }: Corpus): string => `${sessions.length.toLocaleString('en')} sessions`;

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

/** Every `step`th session, with the largest and that of the rare word. */
export function partOf(corpus: Corpus, step: number): Corpus {
  const sessions = corpus.sessions.filter(({ id }, at) => at % step === 0 || id === corpus.rare.session);
  const ids = new Set(sessions.map(({ id }) => id));
  const needles = corpus.needles.filter(({ session }) => ids.has(session));
  return { ...corpus, sessions, needles, bytes: bytesOf(sessions) };
}

/** Brings every file under a folder into the page cache. */
export function warm(folder: string): void {
  const buffer = Buffer.allocUnsafe(1 << 20);
  for (const entry of fs.readdirSync(folder, { recursive: true, withFileTypes: true })) {
    if (!entry.isFile()) continue;
    const descriptor = fs.openSync(path.join(entry.parentPath, entry.name), 'r');
    while (fs.readSync(descriptor, buffer) > 0);
    fs.closeSync(descriptor);
  }
}
