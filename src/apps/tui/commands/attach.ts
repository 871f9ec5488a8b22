// Asks which earlier messages to attach, for the picker and the chat alike.
import type { Attachable, Attachment, AttachSelection } from '../../../core/continuity/attach.ts';
import { aboutTokens, counted } from '../../../core/session/labels.ts';
import { type Asker, choose, chooseMany } from './context.ts';

interface Messages {
  select(selection: AttachSelection): Promise<Pick<Attachment, 'ids' | 'tokens'>>;
  list(): Promise<readonly Attachable[]>;
}

const TITLE = 'Attach earlier messages';
const SELECTIONS = [
  ['None', 'none'],
  ['Last 2', 'last-2'],
  ['Last 10', 'last-10'],
  ['All', 'all'],
] as const;

export const selectionDetail = ({ ids, tokens }: Pick<Attachment, 'ids' | 'tokens'>): string | undefined =>
  ids.length > 0 ? `${counted(ids.length, 'message')}, ${aboutTokens(tokens)}` : undefined;

/** Undefined if the user gives up. */
export async function chooseAttachment(
  asker: Asker,
  messages: Messages,
  lines: readonly string[] = [],
): Promise<{ selection: AttachSelection; detail?: string } | undefined> {
  async function described(label: string, selection: AttachSelection) {
    return { label, selection, detail: selectionDetail(await messages.select(selection)) };
  }
  const fixed = await Promise.all(SELECTIONS.map(([label, selection]) => described(label, selection)));
  const chosen = await choose(asker, TITLE, [...fixed, { label: 'Pick…' }], lines);
  if (!chosen || 'selection' in chosen) return chosen;
  const rows = (await messages.list()).map(({ id, role, preview, tokens }) => ({
    id,
    label: `${role === 'user' ? 'You' : 'Agent'}: ${preview}`,
    detail: aboutTokens(tokens),
  }));
  const picked = (await chooseMany(asker, TITLE, rows))?.map(({ id }) => id);
  return picked && described('', picked.length > 0 ? { picked } : 'none');
}
