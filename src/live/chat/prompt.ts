import { wrapContext } from '../../core/session/attached-context.ts';
import type { Part } from '../../core/session/model.ts';

/** Agents make titles of the start of a prompt, and may run on into what was attached to it. */
export const typedIn = (title: string): string => title.split('<rethread-')[0] ?? '';

/** Attached text is wrapped rather than embedded: every agent takes that, and every reader tells it from what was typed. */
export function blocksOf(parts: readonly Part[]): object[] {
  return parts.flatMap((part): object[] => {
    if (part.type === 'image') return [{ type: 'image', mimeType: part.mediaType, data: part.data }];
    if (part.type === 'context') return [{ type: 'text', text: `\n\n${wrapContext(part.label, part.text)}` }];
    return part.type === 'text' ? [part] : [];
  });
}
