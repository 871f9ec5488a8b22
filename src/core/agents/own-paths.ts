import type { LogInfo, Source, StoreFormat } from './agent.ts';
import type { StoreScan } from './toolkit/store-scan.ts';

/** Rows, and lines picked from a shared file, are no file of the store. */
export const isGenerated = ({ shape }: LogInfo): boolean => shape === 'rows' || shape === 'extract';

/**
 * The paths that the agent itself would keep for a session that came from elsewhere. `scan` is of an otherwise empty
 * folder with its files laid out. So a file can never get put back as, say, the agent's settings.
 */
export function ownPaths(
  format: StoreFormat,
  source: Source,
  logs: readonly LogInfo[],
  scan: StoreScan,
): Set<string> | undefined {
  const found = logs.every(isGenerated)
    ? source
    : [...format.discover(scan)].find(({ key, id }) => key === source.key && id === source.id);
  const contents = found && format.open(scan, found);
  const isOwn = ({ path, shape }: LogInfo) =>
    contents?.logs.some((log) => log.path === path && log.shape === shape);
  if (!contents || logs.length === 0 || !logs.every(isOwn)) return undefined;
  return new Set([...logs.map(({ path }) => path), ...(format.sideFiles?.(scan, found) ?? [])]);
}
