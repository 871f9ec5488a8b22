// Pi and its fork oh-my-pi obey the same variables, so one folder may hold the sessions of both.
import { fileBytes } from '../../base/bytes.ts';
import type { SourceContents } from '../agent.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';

const TITLE_SLOT = '{"type":"title"';
/** The fork's early releases wrote no title slot. */
const FORK_FOLDER = /[\\/](?:\.omp|omp[\\/](?:profiles[\\/][^\\/]+[\\/])?sessions)[\\/]/;

function writerOf(file: string): 'pi' | 'omp' {
  if (FORK_FOLDER.test(file)) return 'omp';
  const bytes = fileBytes(file, TITLE_SLOT.length);
  try {
    return bytes.read(0, bytes.size).toString() === TITLE_SLOT ? 'omp' : 'pi';
  } finally {
    bytes.close();
  }
}

/** A file that the other agent wrote reads as empty, so it is not listed twice. Telling them apart is too slow for `discover`. */
export const ownLog = (scan: StoreScan, file: string, agent: 'pi' | 'omp'): SourceContents => ({
  logs: [writerOf(scan.resolve(file)) === agent ? { path: file } : { path: file, limit: 0 }],
});
