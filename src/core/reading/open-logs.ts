import type { Log } from '../agents/agent.ts';
import type { StoreScan } from '../agents/toolkit/store-scan.ts';
import { bufferBytes, fileBytes } from '../base/bytes.ts';
import type { OpenLog } from './chunks.ts';

export const logName = (log: Pick<Log, 'name' | 'path'>): string => log.name ?? log.path;

/** The caller closes it. `loaded` is what its `load` has given. */
export function openLog(scan: StoreScan, { load, ...info }: Log, loaded = load?.()): OpenLog {
  return {
    info,
    bytes: loaded
      ? bufferBytes(loaded.subarray(0, info.limit))
      : fileBytes(scan.resolve(info.path), info.limit),
  };
}
