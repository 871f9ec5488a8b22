import type { Entry } from './entries.ts';
import type { Message, Part, ToolResult } from './model.ts';
import type { OutlineMessage } from './outline.ts';

function withResult(part: Part, results: readonly (Entry | undefined)[]): Part {
  if (part.type !== 'tool') return part;
  let merged = part;
  for (const entry of results) {
    if (entry?.kind !== 'result' || entry.callId !== part.callId) continue;
    const { output, isError, diff, images, subagent } = entry;
    const given = Object.entries({ output, isError, diff, images, subagent } satisfies ToolResult);
    merged = { ...merged, ...Object.fromEntries(given.filter(([, value]) => value !== undefined)) };
  }
  return merged;
}

/** Fills an outline's message with its content and the results of its calls. */
export function assembleMessage(
  message: OutlineMessage,
  entryAt: (position: number) => Entry | undefined,
): Message {
  const { id, role, time, position, rewrites, branch } = message;
  const entry = entryAt(rewrites.at(-1) ?? position);
  const { parts = [], model } = entry?.kind === 'message' ? entry : {};
  const results = message.results.map(entryAt);
  return {
    id,
    role,
    parts: parts.map((part) => withResult(part, results)),
    time: time === undefined ? undefined : new Date(time).toISOString(),
    model,
    branch,
  };
}
