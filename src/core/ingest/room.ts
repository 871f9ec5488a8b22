import fs from 'node:fs';

const RESERVED_BYTES = 256 * 1024 * 1024;

/** Why this much is not copied now. The agents need the disk too. Originals take about a third of their source. */
export function lackOfRoom(folder: string, sourceBytes: number): string | undefined {
  const { bavail, bsize } = fs.statfsSync(folder);
  if (bavail * bsize >= RESERVED_BYTES + sourceBytes / 2) return undefined;
  const free = Math.round((bavail * bsize) / 1e6);
  return `copying is paused, because the disk of ${folder} has only ${free} MB free. It goes on when there is room.`;
}
