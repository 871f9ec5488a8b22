import { beforeContext } from './attached-context.ts';
import { type ChunkOutline, type Facts, mergeFacts, noteFiles } from './entries.ts';
import { asTitle, type FileUse, type OtherBranch, type Tokens } from './model.ts';
import { foldOutline, type Outline, type OutlineMessage, positionsOf } from './outline.ts';
import { QUARTER_HOUR, type Spend, spendingOf, tokensSpent } from './spending.ts';

export type BranchRange = readonly [first: number, last: number, branch: OtherBranch];

export type PromptMark = readonly [key: number, time: number];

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

/** Runs of positions that hold nothing of another branch. */
function otherBranches({ messages, entryCount }: Outline): BranchRange[] {
  if (messages.every((message) => !message.branch)) return [];
  const owners = Array.from<OutlineMessage | undefined>({ length: entryCount });
  for (const message of messages) for (const position of positionsOf(message)) owners[position] = message;
  const ranges: [number, number, OtherBranch][] = [];
  let before: OtherBranch | undefined;
  owners.forEach((owner, position) => {
    if (!owner) return;
    const last = ranges.at(-1);
    if (owner.branch && last && before === owner.branch) last[1] = position;
    else if (owner.branch) ranges.push([position, position, owner.branch]);
    before = owner.branch;
  });
  return ranges;
}

const markOf = ({ promptKey, time }: OutlineMessage): PromptMark => [promptKey, time ?? 0];

/** Agents mark inherited turns in many ways or not at all. The first prompt that the parent lacks always tells. */
function firstOwn(
  prompts: readonly OutlineMessage[],
  parentPrompts: readonly PromptMark[],
): OutlineMessage | undefined {
  // Where copies keep their times, a prompt that was asked again in the same words is told from a copy.
  const keepsTimes = parentPrompts.some(([, time]) => time === prompts[0]?.time);
  const keyOf = ([sum, time]: PromptMark) => (keepsTimes ? `${sum} ${time}` : sum);
  const known = parentPrompts.map(keyOf);
  let from = 0;
  return prompts.find((prompt) => (from = known.indexOf(keyOf(markOf(prompt)), from) + 1) === 0);
}

function distinctFiles(chunks: readonly ChunkOutline[]): FileUse[] {
  const files = new Map<string, FileUse>();
  for (const chunk of chunks) noteFiles(files, chunk.files);
  return [...files.values()];
}

function timesOf(spoken: readonly OutlineMessage[]): { first?: number; last?: number; activity: number[] } {
  const quarters = new Set<number>();
  let [first, last, quarter]: (number | undefined)[] = [];
  for (const { time } of spoken) {
    if (time === undefined) continue;
    first ??= time;
    last = Math.max(last ?? time, time);
    const start = Math.floor(time / QUARTER_HOUR) * QUARTER_HOUR;
    if (start !== quarter) quarters.add((quarter = start));
  }
  return { first, last, activity: [...quarters] };
}

/** `outside` overrides what the logs say. `parentPrompts` is given for a fork whose parent is known. */
export function summarise(
  chunks: readonly ChunkOutline[],
  outside: Facts,
  parentPrompts?: readonly PromptMark[],
): Summary {
  const outline = foldOutline(chunks.map((chunk) => chunk.stubs));
  const recorded = chunks.reduce<Facts>((merged, chunk) => mergeFacts(merged, chunk.facts), {});
  const facts = { ...recorded, ...mergeFacts({}, outside) };
  const spoken = outline.messages.filter((message) => !message.isAside);
  const current = spoken.filter((message) => !message.branch);
  const prompts = spoken.filter((message) => message.isPrompt && message.branch !== 'subagent');
  const own = parentPrompts && firstOwn(prompts, parentPrompts);
  const ownFrom = !parentPrompts || own === prompts[0] ? 0 : (own?.position ?? outline.entryCount);
  const { first, last, activity } = timesOf(spoken);
  const spending = spendingOf(outline, ownFrom);
  const firstPrompt = (current.find(({ prompt }) => prompt) ?? prompts.find(({ prompt }) => prompt))?.prompt;
  return {
    facts,
    title: titleFrom(facts.name) || titleFrom(facts.suggestedTitle) || firstPrompt || 'Untitled',
    createdAt: facts.createdAt ?? first,
    updatedAt: last === undefined ? facts.updatedAt : Math.max(last, facts.createdAt ?? 0),
    activity,
    // A session that was rewound to its start still has something to find.
    messageCount: current.length || spoken.length,
    tokens: tokensSpent(spending),
    spending,
    ownActivity:
      ownFrom === 0 ? activity : timesOf(spoken.filter(({ position }) => position >= ownFrom)).activity,
    damaged: chunks.reduce((count, chunk) => count + chunk.damaged, 0),
    ownFrom,
    firstOwnPrompt: own?.prompt,
    otherBranches: otherBranches(outline),
    prompts: prompts.map(markOf),
    files: distinctFiles(chunks),
    outputFiles: [...new Set(chunks.flatMap((chunk) => chunk.outputFiles))],
  };
}
