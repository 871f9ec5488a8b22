import {
  type ChunkSkeleton,
  type Facts,
  type KindCount,
  mergeFacts,
  noteFiles,
  overrideFacts,
  sumKinds,
} from './entries.ts';
import type { FileUse, OtherBranch, Tokens } from './model.ts';
import { isMidTurn, type LogEnd } from './state.ts';
import { HAS_CALLS, HAS_PROMPT, HAS_QUESTION, HAS_TIME, IS_ASIDE, RESULT, stopKindIn } from './stubs.ts';
import { chooseTitle } from './title/choose.ts';
import { type TitleSources, titleSourcesOf } from './title/clues.ts';
import { IS_CURRENT, NONE, Tree, USAGE_SIZE } from './tree.ts';

/** Every time zone's day starts on one. */
export const QUARTER_HOUR = 15 * 60_000;

export type BranchRange = readonly [first: number, last: number, branch: OtherBranch];

export type PromptMark = readonly [key: number, time: number];

/** What lists and searches need to know of a session, without its skeleton. */
export interface Summary {
  readonly facts: Facts;
  /** Judged from this session alone. Lists show it as `ingest/retitle.ts` has adjusted it. */
  readonly title: string;
  readonly titleSources: TitleSources;
  readonly createdAt?: number;
  readonly updatedAt?: number;
  /** The quarter hours in which something was said, as epoch milliseconds. */
  readonly activity: readonly number[];
  /** Of the current branch, without context and notices. */
  readonly messageCount: number;
  /** Absent if the log does not tell. */
  readonly end?: LogEnd;
  readonly tokens: Tokens;
  /** As `activity`, without what a fork inherited. */
  readonly ownActivity: readonly number[];
  readonly damaged: number;
  readonly unknownKinds?: readonly KindCount[];
  /** For a fork: the position where its own turns start, and the first of them. */
  readonly ownFrom: number;
  readonly firstOwnPrompt?: string;
  /** The positions of entries that are not on the current branch. */
  readonly otherBranches: readonly BranchRange[];
  /** Of each prompt of every branch. What a fork inherited is recognised by these. */
  readonly prompts: readonly PromptMark[];
  readonly files: readonly FileUse[];
  readonly outputFiles: readonly string[];
}

/** Runs of positions that hold nothing of another branch. */
function otherBranches(tree: Tree): BranchRange[] {
  const ranges: [number, number, OtherBranch][] = [];
  let before: OtherBranch | undefined;
  tree.owners.forEach((owner, position) => {
    if (owner === NONE) return;
    const branch = tree.branchOf(owner);
    if (branch && branch === before) ranges.at(-1)![1] = position;
    else if (branch) ranges.push([position, position, branch]);
    before = branch;
  });
  return ranges;
}

/** Agents mark inherited turns in many ways or not at all. The first prompt that the parent lacks always tells. */
function firstOwn(prompts: readonly PromptMark[], parentPrompts: readonly PromptMark[]): number {
  // Where copies keep their times, a prompt that was asked again in the same words is told from a copy.
  const keepsTimes = parentPrompts.some(([, time]) => time !== 0 && time === prompts[0]?.[1]);
  const keyOf = ([sum, time]: PromptMark) => (keepsTimes ? `${sum} ${time}` : sum);
  const known = parentPrompts.map(keyOf);
  let from = 0;
  return prompts.findIndex((prompt) => (from = known.indexOf(keyOf(prompt), from) + 1) === 0);
}

function distinctFiles(chunks: readonly ChunkSkeleton[]): FileUse[] {
  const files = new Map<string, FileUse>();
  for (const chunk of chunks) noteFiles(files, chunk.files);
  return [...files.values()];
}

/** Goes through the messages from a position on, leaving out context and notices. */
function survey(tree: Tree, from: number) {
  const { messages, flags, times } = tree;
  const quarters = new Set<number>();
  const prompts: number[] = [];
  let [first, last, quarter]: (number | undefined)[] = [];
  let [spoken, current, strays] = [0, 0, 0];
  for (let at = 0; at < messages.length; at++) {
    const message = messages[at]!;
    const own = flags[message]!;
    if (!(own & IS_CURRENT)) strays++;
    if (own & IS_ASIDE || message < from) continue;
    spoken++;
    if (own & IS_CURRENT) current++;
    if (own & HAS_PROMPT && tree.branchOf(message) !== 'subagent') prompts.push(message);
    if (!(own & HAS_TIME)) continue;
    const time = times[message]!;
    first ??= time;
    if (last === undefined || time > last) last = time;
    if (quarter === undefined || time < quarter || time >= quarter + QUARTER_HOUR)
      quarters.add((quarter = Math.floor(time / QUARTER_HOUR) * QUARTER_HOUR));
  }
  return { spoken, current, strays, prompts, first, last, activity: [...quarters] };
}

/** Leaves out the turns before `ownFrom`, which a fork inherited. */
function tokensUsed({ usage, messages }: Tree, ownFrom: number): Tokens {
  const sum = { input: 0, output: 0, cacheRead: 0, cacheWrite: 0 };
  for (let at = 0; at < usage.length; at += USAGE_SIZE) {
    const position = usage[at]!;
    // What stands before every message is the session's own total.
    if (position < ownFrom && position > (messages[0] ?? position)) continue;
    sum.input += usage[at + 1]!;
    sum.output += usage[at + 2]!;
    sum.cacheRead += usage[at + 3]!;
    sum.cacheWrite += usage[at + 4]!;
  }
  return sum;
}

function endOf(tree: Tree, facts: Facts): LogEnd | undefined {
  const { flags, owners } = tree;
  const last = tree.messages.findLast(
    (message) => flags[message]! & IS_CURRENT && stopKindIn(flags[message]!),
  );
  const kind = last === undefined ? undefined : stopKindIn(flags[last]!);
  if (last === undefined || !kind || facts.promptsOnly) return undefined;
  // A fork may have been cut before the record that ends its last turn.
  if (kind === 'finished') return { kind: facts.isInTurn && facts.relation !== 'fork' ? 'cut-off' : kind };
  if (facts.isInTurn === false && isMidTurn({ kind })) return { kind: 'finished' };
  if (kind !== 'cut-off') return { kind, detail: tree.errorOf(last) };
  if (facts.approval === 'asked') return { kind, awaits: 'approval' };
  const isAnswered = owners.subarray(last).some((owner, at) => owner === last && flags[last + at] === RESULT);
  if (isAnswered || !(flags[last]! & HAS_CALLS)) return { kind };
  if (flags[last]! & HAS_QUESTION) return { kind, awaits: 'answer' };
  return { kind, awaits: facts.approval === 'needed' ? 'approval-or-tool' : 'tool' };
}

function recordedFacts(chunks: readonly ChunkSkeleton[], tree: Tree): Facts {
  const { summaries = {}, ...facts } = chunks.reduce<Facts>((all, chunk) => mergeFacts(all, chunk.facts), {});
  const [, own] = Object.entries(summaries).findLast(([id]) => tree.nodeOf(id) !== NONE) ?? [];
  return own ? { suggestedTitle: own, ...facts } : facts;
}

/** `outside` overrides what the logs say. `parentPrompts` is given for a fork whose parent is known. */
export function summarise(
  chunks: readonly ChunkSkeleton[],
  outside: Facts,
  parentPrompts?: readonly PromptMark[],
): Summary {
  const tree = new Tree(chunks.map((chunk) => chunk.stubs));
  const facts = overrideFacts(recordedFacts(chunks, tree), outside);
  const { spoken, current, strays, prompts, first, last, activity } = survey(tree, 0);
  const marks = prompts.map((prompt): PromptMark => [tree.promptKeyOf(prompt), tree.timeOf(prompt) ?? 0]);
  const own = parentPrompts && prompts[firstOwn(marks, parentPrompts)];
  const ownFrom = !parentPrompts || own === prompts[0] ? 0 : (own ?? tree.entryCount);
  const titleSources = titleSourcesOf(chunks, tree, facts);
  return {
    facts,
    title: chooseTitle(titleSources),
    titleSources,
    createdAt: facts.createdAt ?? first,
    updatedAt: last === undefined ? facts.updatedAt : Math.max(last, facts.createdAt ?? 0),
    activity,
    // A session that was rewound to its start still has something to find.
    messageCount: current || spoken,
    end: endOf(tree, facts),
    tokens: tokensUsed(tree, ownFrom),
    ownActivity: ownFrom === 0 ? activity : survey(tree, ownFrom).activity,
    damaged: chunks.reduce((count, chunk) => count + chunk.damaged, 0),
    unknownKinds: sumKinds(chunks.flatMap((chunk) => chunk.unknownKinds ?? [])),
    ownFrom,
    firstOwnPrompt: own === undefined ? undefined : tree.promptOf(own),
    otherBranches: strays > 0 ? otherBranches(tree) : [],
    prompts: marks,
    files: distinctFiles(chunks),
    outputFiles: [...new Set(chunks.flatMap((chunk) => chunk.outputFiles))],
  };
}
