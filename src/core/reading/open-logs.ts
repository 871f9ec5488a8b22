import type { Log } from '../agents/agent.ts';
import type { StoreScan } from '../agents/toolkit/store-scan.ts';
import { bufferBytes, fileBytes } from '../base/bytes.ts';
import type { OpenLog } from './chunks.ts';

export const logName = (log: Pick<Log, 'name' | 'path'>): string => log.name ?? log.path;

/** The caller closes it. */
export function openLog(scan: StoreScan, { load, ...info }: Log): OpenLog {
  return {
    info,
    bytes: load
      ? bufferBytes(load().subarray(0, info.limit))
      : fileBytes(scan.resolve(info.path), info.limit),
  };
}
