import { plain, toJson } from '../../core/base/plain-text.ts';
import type { Problem } from '../../core/ingest/stores.ts';
import type { Progress } from '../../core/ingest/threads.ts';
import { styleFor } from '../terminal/style.ts';

export const style = styleFor(process.stdout, process.env);

/** Off a terminal nothing is cut or wrapped. */
export const terminalWidth = (): number => (process.stdout.isTTY ? process.stdout.columns || 80 : Infinity);

export const print = (text: string): void => void process.stdout.write(`${text}\n`);

export { toJson };

export const printJson = (value: unknown): void => print(toJson(value));

/** For anything that is not the command's data. */
export const tell = (text: string): void => void process.stderr.write(`${plain(text)}\n`);

const SHOWN_PROBLEMS = 5;

export function tellProblems(problems: readonly Problem[]): void {
  for (const { where, message } of problems.slice(0, SHOWN_PROBLEMS)) tell(`rethread: ${where}: ${message}`);
  if (problems.length > SHOWN_PROBLEMS)
    tell(`rethread: and ${problems.length - SHOWN_PROBLEMS} more; "rethread doctor" lists them.`);
}

const STAGES = {
  conversation: 'Reading conversations',
  keeping: 'Keeping originals, indexing tool text',
  revisions: 'Indexing earlier revisions',
};
const CLEAR_LINE = '\r\x1b[K';

/** On a terminal, the line that the work last showed stays until the work ends. */
export async function withStatusLine<T>(work: (show: (text: string) => void) => Promise<T>): Promise<T> {
  let isShown = false;
  try {
    return await work((text) => {
      if (!process.stderr.isTTY) return;
      isShown = true;
      process.stderr.write(CLEAR_LINE + text);
    });
  } finally {
    if (isShown) process.stderr.write(CLEAR_LINE);
  }
}

function progressLine({ stage, doneBytes, totalBytes }: Progress): string {
  const [done, total] = [doneBytes, totalBytes].map((bytes) => Math.round(bytes / 1e6));
  return `${STAGES[stage]}: ${Math.floor((100 * doneBytes) / (totalBytes || 1))}% (${done} of ${total} MB)`;
}

export const withProgress = <T>(work: (onProgress: (progress: Progress) => void) => Promise<T>): Promise<T> =>
  withStatusLine((show) => work((progress) => show(progressLine(progress))));

export const withIndexProgress = <T>(
  work: (onProgress: (done: number, total: number) => void) => Promise<T>,
): Promise<T> =>
  withStatusLine((show) => work((done, total) => show(`Indexing the repository: ${done} of ${total} files`)));
