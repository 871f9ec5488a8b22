import { checksum } from '../base/bytes.ts';
import { beforeContext } from './attached-context.ts';
import { type ChunkOutline, type Facts, mergeFacts } from './entries.ts';
import { asTitle, type FileUse, type OtherBranch, type Tokens } from './model.ts';
import { foldOutline, type OutlineMessage } from './outline.ts';
import { QUARTER_HOUR, type Spend, spendingOf, tokensSpent } from './spending.ts';

export type BranchRange = readonly [first: number, last: number, branch: OtherBranch];

export type PromptMark = readonly [checksum: number, time: number];

/** What lists and searches need to know of a session, without its outline. */
export interface Summary {
  readonly facts: Facts;
  readonly title: string;
  readonly createdAt?: number;
  readonly updatedAt?: number;
  /** The quarter hours in which something was said, as epoch milliseconds. */
  readonly activity: readonly number[];
  /** Of the current branch, without context and notices. */
  readonly messageCount: number;
  readonly tokens: Tokens;
  readonly spending: readonly Spend[];
  /** As `activity`, without what a fork inherited. */
  readonly ownActivity: readonly number[];
  readonly damaged: number;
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

const titleFrom = (given = '') => asTitle(beforeContext(given));

const positionOf = (message: OutlineMessage | undefined) => message?.versions[0];

function activityOf(messages: readonly OutlineMessage[]): number[] {
  const quarters = new Set<number>();
  for (const { stub } of messages)
    if (stub.time !== undefined) quarters.add(stub.time - (stub.time % QUARTER_HOUR));
  return [...quarters];
}

function otherBranches(messages: readonly OutlineMessage[]): BranchRange[] {
  if (messages.every((message) => !message.branch)) return [];
  const owners = messages
    .flatMap(({ versions, results, branch }) =>
      [...versions, ...results].map((position) => ({ position, branch })),
    )
    .sort((a, b) => a.position - b.position);
  const ranges: [number, number, OtherBranch][] = [];
  for (const [at, { position, branch }] of owners.entries()) {
    const last = ranges.at(-1);
    if (branch && last && owners[at - 1]?.branch === branch) last[1] = position;
    else if (branch) ranges.push([position, position, branch]);
  }
  return ranges;
}

const markOf = ({ stub }: OutlineMessage): PromptMark => [checksum(stub.prompt ?? ''), stub.time ?? 0];

/** Agents mark inherited turns in many ways or not at all. The first prompt that the parent lacks always tells. */
function firstOwn(
  prompts: readonly OutlineMessage[],
  parentPrompts: readonly PromptMark[],
): OutlineMessage | undefined {
  // Where copies keep their times, a prompt that was asked again in the same words is told from a copy.
  const keepsTimes = parentPrompts.some(([, time]) => time === prompts[0]?.stub.time);
  const keyOf = ([sum, time]: PromptMark) => (keepsTimes ? `${sum} ${time}` : sum);
  const known = parentPrompts.map(keyOf);
  let from = 0;
  return prompts.find((prompt) => (from = known.indexOf(keyOf(markOf(prompt)), from) + 1) === 0);
}

function distinctFiles(chunks: readonly ChunkOutline[]): FileUse[] {
  const files = new Map<string, FileUse>();
  for (const use of chunks.flatMap((chunk) => chunk.files))
    if (files.get(use.path)?.action !== 'edit') files.set(use.path, use);
  return [...files.values()];
}

/** `outside` overrides what the logs say. `parentPrompts` is given for a fork whose parent is known. */
export function summarise(
  chunks: readonly ChunkOutline[],
  outside: Facts,
  parentPrompts?: readonly PromptMark[],
): Summary {
  const { messages, usage } = foldOutline(chunks);
  const recorded = chunks.reduce<Facts>((merged, chunk) => mergeFacts(merged, chunk.facts), {});
  const facts = { ...recorded, ...mergeFacts({}, outside) };
  const spoken = messages.filter(({ stub }) => !stub.aside);
  const current = spoken.filter((message) => !message.branch);
  const prompts = spoken.filter(({ stub, branch }) => stub.prompt !== undefined && branch !== 'subagent');
  const own = parentPrompts && firstOwn(prompts, parentPrompts);
  const entryCount = chunks.reduce((count, chunk) => count + chunk.stubs.length, 0);
  const ownFrom = !parentPrompts || own === prompts[0] ? 0 : (positionOf(own) ?? entryCount);
  const times = spoken.flatMap(({ stub }) => stub.time ?? []);
  const firstPrompt = [...current, ...prompts].find(({ stub }) => stub.prompt)?.stub.prompt;
  const spending = spendingOf({ messages, usage }, ownFrom);
  return {
    facts,
    title: titleFrom(facts.name) || titleFrom(facts.suggestedTitle) || firstPrompt || 'Untitled',
    createdAt: facts.createdAt ?? times[0],
    updatedAt:
      times.length > 0 ? times.reduce((a, b) => Math.max(a, b), facts.createdAt ?? 0) : facts.updatedAt,
    activity: activityOf(spoken),
    // A session that was rewound to its start still has something to find.
    messageCount: current.length || spoken.length,
    tokens: tokensSpent(spending),
    spending,
    ownActivity: activityOf(spoken.filter((message) => (positionOf(message) ?? 0) >= ownFrom)),
    damaged: chunks.reduce((count, chunk) => count + chunk.damaged, 0),
    ownFrom,
    firstOwnPrompt: own?.stub.prompt,
    otherBranches: otherBranches(messages),
    prompts: prompts.map(markOf),
    files: distinctFiles(chunks),
    outputFiles: [...new Set(chunks.flatMap((chunk) => chunk.outputFiles))],
  };
}
