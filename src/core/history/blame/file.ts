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
  /** By line number, for those lines and a `MARGIN` around them. A line that has none is not committed. */
  readonly origins: ReadonlyMap<number, LineOrigin>;
  readonly modifiedAt: number;
}

/** Blank lines and closing braces go with their neighbours, so this many lines around a range are looked at too. */
export const MARGIN = 5;

/** A trivial line keeps its author only beside another line of that edit, and gets one only between two of them. */
function settleTrivialLines(authors: Map<number, Claim>, lines: Lines, { origins }: FileLines): void {
  const numbers = lines.indexes.map((index) => index + 1);
  const editAt = (place: number) => authors.get(numbers[place] ?? 0)?.edit;
  const isAlone = (place: number) => ![editAt(place - 1), editAt(place + 1)].includes(editAt(place));
  for (const number of numbers.filter((_, place) => lines.isTrivial(place) && isAlone(place)))
    authors.delete(number);

  const anchors = numbers.filter((number, place) => authors.has(number) || !lines.isTrivial(place));
  anchors.forEach((first, at) => {
    const [author, last = 0] = [authors.get(first), anchors[at + 1]];
    if (!author || author.edit !== authors.get(last)?.edit) return;
    for (let number = first + 1; number < last; number++)
      if (origins.get(number)?.hash === origins.get(first)?.hash) authors.set(number, author);
  });
}

/** By line number. */
function authorsOf(records: Records, file: FileLines, lines: Lines): Map<number, Claim> {
  const { path, origins, from, to } = file;
  const isWithin = (number: number, margin: number) => number >= from - margin && number <= to + margin;
  const nearby = lines.indexes.flatMap((index, place) =>
    isWithin(index + 1, MARGIN) ? { place, number: index + 1 } : [],
  );
  const authors = new Map<number, Claim>();
  const choose = (claims: readonly Claim[]) => {
    const byLine = claimsByLine(claims);
    for (const { place, number } of nearby) {
      const author = authors.get(number) ?? authorAmong(byLine.get(place) ?? [], origins.get(number));
      if (author) authors.set(number, author);
    }
  };
  const paths = new Set([path, ...Array.from(origins.values(), (origin) => origin.path)]);
  choose([...paths].flatMap((name) => records.claimsOn(name, lines, ADDED)));
  if (authors.size < nearby.length / 2) {
    const firstSeenAt = [...origins.values()].reduce(
      (first, { authoredAt }) => Math.min(first, authoredAt),
      file.modifiedAt,
    );
    choose(records.claimsBeforeRename(path, lines, firstSeenAt));
  }
  settleTrivialLines(authors, lines, file);
  return new Map([...authors].filter(([number]) => isWithin(number, 0)));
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
