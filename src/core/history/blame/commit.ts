// From a commit to the sessions behind it. docs/blame.md has the rules.
import { subjectKey } from '../../index/projections/edits.ts';
import { type GitCommit, unquotedPath } from '../../project/git-history.ts';
import { counted } from '../../session/labels.ts';
import { filesOfDiff } from '../../session/progress/edits.ts';
import { ADDED, REMOVED } from '../../session/progress/line-codes.ts';
import { authorAmong, claimsByLine, CLOCK_SKEW_MS } from './authors.ts';
import { type Evidence, type Finding, Tallies, type Tally } from './findings.ts';
import { type Call, originalFirst, type Records } from './records.ts';
import { Lines } from './runs.ts';

const HOUR_MS = 3_600_000;
/** How long before a commit each kind of evidence still counts. */
const WINDOW_MS = {
  /** A command may wait for permission, or follow a test run. */
  command: HOUR_MS / 2,
  plan: 12 * HOUR_MS,
  fewLines: 3 * HOUR_MS,
  /** A squash has the time of the merge. */
  branch: 30 * 24 * HOUR_MS,
};
/** Shares of a commit's weight. */
const ENOUGH = 0.15;
const BONUS = { hash: 0.5, subject: 0.4, plan: 0.1, 'pull-request': 0.1 };
/** More than any one line weighs. */
const FEW_LINES_WEIGHT = 41;
const REMOVED_FACTOR = 0.3;
const MOVED_FACTOR = 0.1;
/** In characters. A shorter subject, such as "Fix lint", says nothing by itself. */
const TELLING_SUBJECT = 30;

const COMMAND_TEXTS = {
  hash: 'ran the git command that printed its hash',
  subject: 'ran git commit with its subject',
  plan: 'gave its subject in a plan or task',
  'pull-request': 'opened a pull request with its title',
};

interface Command {
  readonly call: Call;
  readonly kind: keyof typeof COMMAND_TEXTS;
}

/** The text of each file after the commit, and before it, as far as the diff shows it. */
function sidesOf({ diff }: GitCommit) {
  return filesOfDiff(diff).flatMap(({ path, formerPath, lines: all }) =>
    [ADDED, REMOVED].map((change) => {
      const [own, other] = change === ADDED ? '+-' : '-+';
      const texts = all.filter((line) => line[0] !== other);
      const lines = new Lines(texts.map((line) => (line[0] === '@' ? null : line.slice(1))));
      const changed = lines.indexes.flatMap((index, place) => (texts[index]?.[0] === own ? place : []));
      const names = [path, formerPath].filter((name) => name !== '/dev/null');
      const files = [...new Set(names.map((name) => unquotedPath(name).slice(2)))];
      return { change, files, lines, changed, isNew: formerPath === '/dev/null' };
    }),
  );
}

function tallyLines(records: Records, commit: GitCommit) {
  const sides = sidesOf(commit)
    .filter(({ changed }) => changed.length > 0)
    .sort((a, b) => Number(a.change === ADDED) - Number(b.change === ADDED));
  const hashesOf = (wanted: number) =>
    new Set(
      sides.flatMap(({ change, lines, changed }) =>
        change === wanted ? changed.map((at) => lines.hashes[at]) : [],
      ),
    );
  const [added, removed] = [hashesOf(ADDED), hashesOf(REMOVED)];
  const [tallies, total] = [new Tallies(), { count: 0, weight: 0 }];
  const removals = new Set<string>();
  for (const { change, files, lines, changed, isNew } of sides) {
    let claims = files.flatMap((file) => records.claimsOn(file, lines, change));
    if (isNew && !authorAmong(claims, commit))
      claims = records.claimsBeforeRename(files[0]!, lines, commit.authoredAt);
    const byLine = claimsByLine(claims);
    for (const place of changed) {
      const isMoved = (change === ADDED ? removed : added).has(lines.hashes[place]);
      const weight =
        lines.weights[place]! * (change === ADDED ? 1 : REMOVED_FACTOR) * (isMoved ? MOVED_FACTOR : 1);
      total.count++;
      total.weight += weight;
      const author = authorAmong(byLine.get(place) ?? [], commit);
      if (!author) continue;
      const removal = `${author.row.source} ${lines.hashes[place]}`;
      if (change === REMOVED) removals.add(removal);
      // A line that is moved or reformatted counts for the session that moved it, or that had only just written it.
      const isFresh = commit.authoredAt - author.time <= WINDOW_MS.fewLines;
      if (!isMoved || isFresh || removals.has(removal)) tallies.add(author, weight);
    }
  }
  return { tallies, total };
}

/** By source, the best evidence among its commands. `isEarlier` tells the hash of a commit that this one builds on. */
function commandsFor(records: Records, commit: GitCommit, isEarlier: (hash: string) => boolean) {
  const [subject = '', ...body] = commit.message.split('\n');
  // A squash lists the subjects of the commits that it replaces.
  const listed = body.flatMap((line) => /^\* (.+)/.exec(line)?.[1] ?? []);
  const isTelling = new Map(
    [...listed, subject].map((one) => [subjectKey(one), one.length >= TELLING_SUBJECT]),
  );
  const commands = new Map<number, Command>();
  const times = new Set<string>();
  for (const call of records.commitCommands(commit.hash, [...isTelling.keys()]).sort(originalFirst)) {
    const isPrinted = call.hash !== null && commit.hash.startsWith(call.hash);
    const kind = isPrinted ? 'hash' : call.kind;
    const window = !isTelling.get(call.subject ?? 0) ? 'command' : kind === 'plan' ? 'plan' : 'branch';
    const isInTime =
      call.time >= commit.authoredAt - WINDOW_MS[window] && call.time <= commit.committedAt + CLOCK_SKEW_MS;
    if (!isPrinted && (!isInTime || records.isOfOtherProject(call) || (call.hash && isEarlier(call.hash))))
      continue;
    const isCopy = times.has(`${kind} ${call.time}`);
    times.add(`${kind} ${call.time}`);
    const known = commands.get(call.row.source);
    if (!isCopy && (!known || BONUS[kind] >= BONUS[known.kind]))
      commands.set(call.row.source, { call, kind });
  }
  return commands;
}

const commandEvidence = (kind: Command['kind']): Evidence => ({ kind, text: COMMAND_TEXTS[kind] });

/** Best first. */
export function blameCommit(
  records: Records,
  commit: GitCommit,
  isEarlier: (hash: string) => boolean,
): Finding[] {
  const { tallies, total } = tallyLines(records, commit);
  const commands = commandsFor(records, commit, isEarlier);
  const shareOf = (tally?: Tally) => (tally?.weight ?? 0) / (total.weight || 1);
  const isWithin = ({ lastTime }: Tally, ms: number) => commit.authoredAt - lastTime <= ms;
  const ofBranch = [...tallies.values()].filter((tally) => isWithin(tally, WINDOW_MS.branch));
  const isExplained = ofBranch.reduce((sum, tally) => sum + shareOf(tally), 0) >= 2 * ENOUGH;
  const isEnough = (tally: Tally) =>
    shareOf(tally) >= ENOUGH ||
    (isWithin(tally, WINDOW_MS.fewLines) &&
      Math.max(tally.weight, tally.mainEdit.weight) >= FEW_LINES_WEIGHT) ||
    (isExplained && isWithin(tally, WINDOW_MS.branch) && tally.weight >= FEW_LINES_WEIGHT);

  const scored = [...new Set([...tallies.keys(), ...commands.keys()])].flatMap((source) => {
    const [tally, command] = [tallies.get(source), commands.get(source)];
    const call = tally && (command || isEnough(tally)) ? tally.mainEdit : command?.call;
    if (!call) return [];
    const evidence: Evidence[] = command ? [commandEvidence(command.kind)] : [];
    if (tally)
      evidence.unshift({
        kind: 'lines',
        text: `edited ${tally.count} of the ${counted(total.count, 'changed line')}`,
      });
    // Lines from long before were more likely brought back, by a revert or a merge, than committed late.
    const age = Math.max(0, commit.authoredAt - (tally?.lastTime ?? 0)) / (24 * HOUR_MS);
    const score = shareOf(tally) * (0.5 + 0.5 / (1 + age)) + (command ? BONUS[command.kind] : 0);
    return { call, evidence, score };
  });
  return scored.sort((a, b) => b.score - a.score || b.call.time - a.call.time);
}

/** For a commit that the repository at hand does not have. */
export function blameHash(records: Records, hash: string): Finding[] {
  const calls = records.commitCommands(hash, []).sort(originalFirst);
  const originals = calls.filter((call, at) => at === calls.findIndex((other) => other.hash === call.hash));
  return originals.map((call) => ({ call, evidence: [commandEvidence('hash')] }));
}
