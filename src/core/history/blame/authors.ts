// Chooses, among the edits that claim a line, the one that wrote it.
import type { CommitTimes } from '../../project/git-history.ts';
import { ADDED, changeOf, GAP } from '../../session/progress/line-codes.ts';
import { type Claim, originalFirst } from './records.ts';

/** Clocks of two machines differ, and git counts whole seconds. */
export const CLOCK_SKEW_MS = 120_000;
const GIT_PRECISION_MS = 1000;
/** A run with less than this share of the heaviest one's weight is likely a coincidence. */
const COMPARABLE = 0.5;
/** An earlier edit of which this share is left was kept by a rewrite of its file, and not replaced. */
const INTACT = 0.5;

/** By place in `Lines`. */
export function claimsByLine(claims: readonly Claim[]): Map<number, Claim[]> {
  const byLine = new Map<number, Claim[]>();
  for (const claim of claims)
    for (const place of claim.changed) {
      if (!byLine.has(place)) byLine.set(place, []);
      byLine.get(place)?.push(claim);
    }
  return byLine;
}

/** Where the agent recorded no diff, writing a whole file seems to add the lines that were there already. */
const isWholeFile = ({ edit }: Claim) => edit.codes.every((code) => code === GAP || changeOf(code) === ADDED);

function inTime(claims: readonly Claim[], commit: CommitTimes | undefined): readonly Claim[] {
  if (!commit) return claims;
  const limits = [
    commit.authoredAt + GIT_PRECISION_MS,
    commit.committedAt + GIT_PRECISION_MS,
    commit.committedAt + CLOCK_SKEW_MS,
  ];
  const limit = limits.find((one) => claims.some(({ time }) => time <= one)) ?? 0;
  return claims.filter(({ time }) => time <= limit);
}

/** The latest good claim from before the line's commit, if it has one. */
export function authorAmong(claims: readonly Claim[], commit: CommitTimes | undefined): Claim | undefined {
  const possible = inTime(claims, commit).toSorted(
    (a, b) => b.time - a.time || originalFirst(a, b) || b.position - a.position,
  );
  const heaviest = possible.reduce((most, { weight }) => Math.max(most, weight), 0);
  // A hunk that is there whole is no coincidence, however small.
  const latest = possible.find(({ weight, isWholeHunk }) => isWholeHunk || weight >= heaviest * COMPARABLE);
  if (!latest || possible.length === 1 || !isWholeFile(latest)) return latest;
  const retained = possible.find(
    (claim) => claim.time < latest.time && claim.share >= INTACT && claim.weight < latest.weight,
  );
  return retained ?? latest;
}
