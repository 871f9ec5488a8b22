// From the lines of a file to the edits that wrote them. docs/blame.md has the rules.
import type { LineOrigin } from '../../project/git-history.ts';
import { counted } from '../../session/labels.ts';
import { ADDED } from '../../session/progress/line-codes.ts';
import { authorAmong, claimsByLine } from './authors.ts';
import { type Finding, Tallies } from './findings.ts';
import type { Claim, Records } from './records.ts';
import { Lines } from './runs.ts';

export interface FileLines {
  /** Within its worktree. */
  readonly path: string;
  /** All of its lines. */
  readonly texts: readonly string[];
  /** The first and last that are asked about, counted from 1. */
  readonly from: number;
  readonly to: number;
  /** By line number. A line that has none is not committed. */
  readonly origins: ReadonlyMap<number, LineOrigin>;
  readonly modifiedAt: number;
}

/** By line number. */
function authorsOf(records: Records, file: FileLines, lines: Lines): Map<number, Claim> {
  const { path, origins, from, to } = file;
  const asked = lines.indexes.flatMap((index, place) =>
    index >= from - 1 && index < to ? { place, number: index + 1 } : [],
  );
  const authors = new Map<number, Claim>();
  const choose = (claims: readonly Claim[]) => {
    const byLine = claimsByLine(claims);
    for (const { place, number } of asked) {
      const author = authors.get(number) ?? authorAmong(byLine.get(place) ?? [], origins.get(number));
      if (author) authors.set(number, author);
    }
  };
  const paths = new Set([path, ...Array.from(origins.values(), (origin) => origin.path)]);
  choose([...paths].flatMap((name) => records.claimsOn(name, lines, ADDED)));
  if (authors.size < asked.length / 2) {
    const times = Array.from(origins.values(), ({ authoredAt }) => authoredAt);
    choose(
      records.claimsBeforeRename(
        path,
        lines,
        times.reduce((a, b) => Math.min(a, b), file.modifiedAt),
      ),
    );
  }
  // A blank line goes with the edit that wrote the lines on both sides of it.
  lines.indexes.forEach((index, place) => {
    const [author, next = 0] = [authors.get(index + 1), lines.indexes[place + 1]];
    if (author && author.edit === authors.get(next + 1)?.edit)
      for (let number = index + 2; number <= next; number++) authors.set(number, author);
  });
  return authors;
}

/** The findings have the session that wrote the most first. */
export function blameFile(
  records: Records,
  file: FileLines,
): { findings: Finding[]; authors: Map<number, Claim> } {
  const authors = authorsOf(records, file, new Lines(file.texts));
  const tallies = new Tallies();
  for (const author of authors.values()) tallies.add(author, 1);
  const count = file.to - file.from + 1;
  const findings = [...tallies.values()]
    .sort((a, b) => b.count - a.count || b.lastTime - a.lastTime)
    .map(({ mainEdit: call, count: own }): Finding => {
      const neighbours = call.changed.length - 1;
      const text =
        count > 1
          ? `wrote ${own} of the ${count} lines`
          : `wrote this line${neighbours > 0 ? ` and ${counted(neighbours, 'other')} beside it` : ''}`;
      return { call, evidence: [{ kind: 'lines', text }] };
    });
  return { findings, authors };
}
