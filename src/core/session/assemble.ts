import type { Entry } from './entries.ts';
import type { ImagePart, Message, Part, ToolResult } from './model.ts';
import type { SkeletonMessage } from './skeleton.ts';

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

/** Fills a skeleton's message with its content and the results of its calls. */
export function assembleMessage(
  message: SkeletonMessage,
  entryAt: (position: number) => Entry | undefined,
): Message {
  const { id, role, time, position, rewrites, branch } = message;
  const entry = entryAt(rewrites.at(-1) ?? position);
  const { parts = [], model } = entry?.kind === 'message' ? entry : {};
  const results = message.results.map(entryAt);
  const withData = ({ link, ...image }: ImagePart): ImagePart => {
    const holder = link ? entryAt(message.linkAt?.(link) ?? -1) : undefined;
    return holder?.kind === 'link' ? { ...image, ...holder.image } : image;
  };
  const withImages = (part: Part): Part => {
    if (part.type === 'image') return withData(part);
    return part.type === 'tool' && part.images ? { ...part, images: part.images.map(withData) } : part;
  };
  return {
    id,
    role,
    parts: parts.map((part) => withImages(withResult(part, results))),
    time: time === undefined ? undefined : new Date(time).toISOString(),
    model,
    branch,
  };
}
