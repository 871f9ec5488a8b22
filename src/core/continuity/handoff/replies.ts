// Chooses and words what the agent said and did, to fit what the prompts and the state have left of the budget.
import { callSummary, inputText } from '../../session/labels.ts';
import type { Part, Role, ToolPart } from '../../session/model.ts';
import { commandOf } from '../../session/progress/calls.ts';
import { estimateTokens } from '../../session/tokens.ts';
import { maskedLine } from '../turns.ts';
import { cleanOutput, clip } from './clip.ts';
import type { Material } from './material.ts';

/** In tokens. A file that was read can be read again, while a command's output may be the only record. */
const ROOM = { text: 2500, command: 200, output: 600, lastOutput: 1800, file: 250 };
const LAST_PARTS = 4;
/** The newest parts, with their output, get this much of the room. */
const DETAILED_SHARE = 0.5;
const NAMED_IN_RUN = 3;
const NAME_LENGTH = 50;

/** A stretch of a reply as it is sent. */
export interface Passage {
  /** The places of its first and last message. */
  readonly at: number;
  readonly last: number;
  readonly text: string;
}

interface Placed {
  readonly at: number;
  readonly role: Role;
  readonly part: Part;
}

/** Reasoning and context are not carried, and the state has the task list. */
function isTold(part: Part): boolean {
  if (part.type === 'notice') return part.kind === 'interrupt' || part.kind === 'command';
  return part.type === 'text' || part.type === 'tool' || (part.type === 'plan' && part.steps.length === 0);
}

function resultOf(call: ToolPart, room: number): string {
  const { files = [], isError, output = '', diff, input } = call;
  if (isError || files.length === 0) return clip(cleanOutput(output), room);
  const isEdit = files.some(({ action }) => action === 'edit');
  return clip(isEdit ? (diff ?? inputText(input)) : cleanOutput(output), Math.min(room, ROOM.file));
}

function detailedCall(call: ToolPart, role: Role, room: number): string {
  const result = resultOf(call, room);
  const shown = result.includes('\n') ? `\n${result}\n` : result && ` ${result}`;
  const outcome = call.isError ? ` -> failed${shown && `:${shown}`}` : shown && ` ->${shown}`;
  const by = role === 'system' ? ', run by the user' : '';
  return `[Tool ${maskedLine(call.name)}${by}: ${clip(callSummary(call), ROOM.command)}${outcome}]`;
}

function wholeText({ part, role }: Placed, outputRoom = ROOM.output): string {
  if (part.type === 'tool') return detailedCall(part, role, outputRoom);
  if (part.type === 'notice')
    return part.kind === 'interrupt'
      ? '[The user interrupted here]'
      : `[The user ran ${maskedLine(part.text)}]`;
  const text = clip('text' in part ? part.text : '', ROOM.text);
  return part.type === 'plan' ? `[Plan]\n${text}` : text;
}

function shortName(call: ToolPart): string {
  const file = commandOf(call) === undefined ? call.files?.[0]?.path : undefined;
  const line = maskedLine(file?.split(/[\\/]/).at(-1) ?? callSummary(call));
  return line.length > NAME_LENGTH ? `${line.slice(0, NAME_LENGTH).toWellFormed()}…` : line;
}

/** `[Tools: Read ×4 (a.ts, b.ts, c.ts, …); Bash (npm test); 1 failed]` */
function runLine(calls: readonly ToolPart[]): string {
  const tools = [...new Set(calls.map(({ name }) => name))].map((name) => {
    const own = calls.filter((call) => call.name === name);
    const names = [...new Set(own.slice(-3 * NAMED_IN_RUN).map(shortName))].filter(Boolean);
    const listed = [...(names.length > NAMED_IN_RUN ? ['…'] : []), ...names.slice(-NAMED_IN_RUN)].join(', ');
    return `${maskedLine(name)}${own.length > 1 ? ` ×${own.length}` : ''}${listed && ` (${listed})`}`;
  });
  const failed = calls.filter(({ isError }) => isError).length;
  return `[Tools: ${[...tools, ...(failed ? [`${failed} failed`] : [])].join('; ')}]`;
}

/** Joins the agent's consecutive calls. Every other part stands alone. */
function inRuns(parts: readonly Placed[], isBetween: (a: Placed, b?: Placed) => boolean): Placed[][] {
  const isAgentCall = ({ part, role }: Placed) => part.type === 'tool' && role === 'assistant';
  const runs: Placed[][] = [];
  parts.forEach((placed, index) => {
    const before = parts[index - 1];
    if (before && isAgentCall(before) && isAgentCall(placed) && !isBetween(before, placed))
      runs.at(-1)?.push(placed);
    else runs.push([placed]);
  });
  return runs;
}

/**
 * In order. First come the newest parts with their output, then how each earlier reply ended and what the user
 * did in it, and then the rest of those replies, with a line for each run of calls. Each goes from the newest back.
 */
export function chooseReplies({ recent, recentFrom }: Material, budget: number): Passage[] {
  const parts = recent.flatMap(({ role, parts: own }, index) =>
    role === 'user' ? [] : own.filter(isTold).map((part) => ({ at: recentFrom + index, role, part })),
  );
  const hasPromptBetween = (a: Placed, b?: Placed) =>
    recent.slice(a.at - recentFrom, b && b.at - recentFrom).some(({ role }) => role === 'user');
  const chosen = new Map<Placed, Passage>();
  let left = budget;
  const take = (run: readonly Placed[], text: string, reserve = 0): boolean => {
    const [first, last] = [run[0], run.at(-1)];
    const cost = estimateTokens(text) + 1;
    if (!first || !last || cost > left - reserve) return false;
    chosen.set(first, { at: first.at, last: last.at, text });
    left -= cost;
    return true;
  };

  let end = parts.length;
  for (let placed; (placed = parts[end - 1]); end--) {
    const text = wholeText(placed, parts.length - end < LAST_PARTS ? ROOM.lastOutput : ROOM.output);
    const reserve = budget * (1 - DETAILED_SHARE);
    if (!take([placed], end === parts.length ? clip(text, budget - reserve - 1) : text, reserve)) break;
  }

  const runs = inRuns(parts.slice(0, end), hasPromptBetween);
  const isOutcome = ([placed]: Placed[], index: number) => {
    if (!placed || (placed.role === 'assistant' && placed.part.type === 'tool')) return false;
    const next = runs[index + 1]?.[0] ?? parts[end];
    return placed.part.type !== 'text' || next?.role === 'system' || hasPromptBetween(placed, next);
  };
  const outcomes = new Set(runs.filter(isOutcome));
  for (const tier of [[...outcomes], runs.filter((run) => !outcomes.has(run))])
    for (const run of tier.toReversed()) {
      const calls = run.flatMap(({ part, role }) =>
        part.type === 'tool' && role === 'assistant' ? part : [],
      );
      if (
        !take(run, calls.length > 0 ? runLine(calls) : run.map((one) => wholeText(one, ROOM.file)).join(''))
      )
        break;
    }
  return parts.flatMap((placed) => chosen.get(placed) ?? []);
}
