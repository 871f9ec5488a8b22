// The texts in a session that its title may be made from.
import { list, object, string } from '../../base/json.ts';
import type { ChunkSkeleton, Clue, Entry, Facts } from '../entries.ts';
import { type Part, textOf, type ToolPart } from '../model.ts';
import type { Tree } from '../tree.ts';

/** All that one session offers for its title. */
export interface TitleSources {
  /** Given by a person, in the agent. */
  readonly name?: string;
  readonly suggestedTitle?: string;
  /** In recorded order. */
  readonly clues: readonly Clue[];
  /** The first one that is named for the work, as `main` is not. */
  readonly branch?: string;
}

/** Only a session's first clues are collected, so a long session costs no more than a short one. */
const CLUE_LIMIT = 24;

const PLAN_LINES = 6;
const KEPT = { start: 4000, end: 2000 };

/** A request comes before or after a long template or log, and seldom in the middle. */
function bothEnds(text: string): string {
  if (text.length <= KEPT.start + KEPT.end) return text;
  // Cutting at a space leaves no piece of a secret.
  const start = text.slice(0, KEPT.start).replace(/(?<=\s)[!-~]+$/, '');
  const end = text.slice(-KEPT.end).replace(/^.*\n|^[!-~]+\s/, '');
  const isInFence = (before: string) => before.split('```').length % 2 === 0;
  const fence = isInFence(start) !== isInFence(text.slice(0, text.length - end.length)) ? '```\n' : '';
  return `${start}\n${fence}${end}`;
}

/** The first line of a quoted argument, or of a here-document. */
const ARGUMENT = String.raw`(?:(?:"\$\(cat )?<<-? ?\S+\s+(.+)|"((?:[^"\\\n]|\\.){1,500})|'([^'\n]+))`;
const COMMANDS = [
  ['pull-request', String.raw`\b(?:gh pr|glab mr) create\b[^]{0,300}?\s(?:--title|-t)[ =]`],
  ['commit', String.raw`\bgit (?:-[Cc] \S+ )*commit\b.{0,100}?\s(?:-[a-z]*m ?|--message[ =]|-F ?- ?)`],
] as const;
const TITLED = COMMANDS.map(([kind, start]) => [kind, new RegExp(start + ARGUMENT)] as const);

type Found = readonly [kind: Clue['kind'], text: string | undefined];

function inCall({ name, input }: ToolPart): Found[] {
  const fields = object(input);
  if (/create_?(?:pull|merge)_?request/i.test(name)) return [['pull-request', string(fields.title)]];
  const given = fields.command ?? fields.cmd;
  const command = string(given) ?? list(given).join(' ');
  // A command that makes a repository is setting up a trial.
  return command && !command.includes('git init')
    ? TITLED.map(([kind, pattern]) => [kind, pattern.exec(command)?.slice(1).find(Boolean)])
    : [];
}

function inPart(part: Part): Found[] {
  if (part.type === 'tool') return inCall(part);
  if (part.type !== 'plan' || part.steps.length > 0) return [];
  return [['plan', /^# .+/m.exec(part.text)?.[0] ?? part.text.split('\n', PLAN_LINES).join('\n')]];
}

/** The first branch that is named for the work, and how many entries came before it was recorded. */
export interface TopicBranch {
  readonly name: string;
  readonly at: number;
}

export function cluesIn(
  entries: readonly Entry[],
  earlier: readonly ChunkSkeleton[],
  branch?: TopicBranch,
): Clue[] {
  let limit = CLUE_LIMIT;
  for (const { clues } of earlier) if ((limit -= clues.length) <= 0) return [];
  const isNew = branch && !earlier.some(({ clues }) => clues.some(({ kind }) => kind === 'branch'));
  const clues: Clue[] = [];
  for (let at = 0; at <= entries.length && clues.length < limit; at++) {
    if (isNew && branch.at === at) clues.push({ kind: 'branch', messageId: '', text: branch.name });
    const entry = entries[at];
    if (entry?.kind !== 'message') continue;
    const { id, role, parts, isInterjection } = entry;
    const found: Found[] = [];
    for (const part of parts) found.push(...inPart(part));
    if (role === 'user') found.push([isInterjection ? 'interjection' : 'prompt', textOf(parts)]);
    for (const [kind, text] of found) if (text) clues.push({ kind, messageId: id, text: bothEnds(text) });
  }
  return clues.slice(0, limit);
}

/** Clues of other branches count only if the current one has none. A message that was rewritten gives its last. */
export function titleSourcesOf(chunks: readonly ChunkSkeleton[], tree: Tree, facts: Facts): TitleSources {
  const keyed = chunks.flatMap(({ clues }) =>
    clues.map((clue) => [clue.kind + clue.messageId, clue] as const),
  );
  const all = [...new Map(keyed).values()];
  const current = all.filter(({ kind, messageId }) => kind === 'branch' || tree.isCurrent(messageId));
  const clues = current.some(({ kind }) => kind !== 'branch') ? current : all;
  // Some agents record the branch outside their logs.
  const branch = all.find(({ kind }) => kind === 'branch')?.text ?? facts.branch;
  const { name, suggestedTitle } = facts;
  return { name, suggestedTitle, clues, branch: branch && isTopicBranch(branch) ? branch : undefined };
}

export const isTopicBranch = (branch: string): boolean =>
  !/^(?:main|master|trunk|dev|develop|development|staging|HEAD|te?mp|wip)(?:\/\d+)?$/.test(branch);
