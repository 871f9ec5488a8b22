import { RethreadError } from '../base/errors.ts';
import { wrapContext } from '../session/attached-context.ts';
import { counted } from '../session/labels.ts';
import { asTitle } from '../session/model.ts';
import { countMasks } from '../session/secrets/tally.ts';
// Chooses earlier messages to send with the next prompt. A message here is a prompt or a whole reply.
import { estimateTokens } from '../session/tokens.ts';
import { type TextTurn, turnsAsText } from './turns.ts';

export type AttachSelection = keyof typeof LAST | { readonly picked: readonly string[] };

/** A row of the list that messages are picked from. */
export interface Attachable {
  readonly id: string;
  readonly role: 'user' | 'assistant';
  readonly preview: string;
  readonly tokens: number;
}

export interface Attachment {
  /** The `Attachable` ids that are in it. */
  readonly ids: readonly string[];
  /** Says how much of the conversation it is. */
  readonly label: string;
  /** All that will be sent, for a preview. Empty if nothing will. */
  readonly text: string;
  /** A line for each message. */
  readonly outline: readonly string[];
  /** `text` as it goes in a prompt, so that transcripts fold it. */
  readonly block: string;
  /** How many values are masked in it. */
  readonly masked: number;
  readonly tokens: number;
}

const LAST = { none: 0, 'last-2': 2, 'last-10': 10, all: Infinity };

const idOf = ({ ids }: TextTurn) => ids[0] ?? '';

export const listAttachable = (turns: readonly TextTurn[]): Attachable[] =>
  turns.map((turn) => ({
    id: idOf(turn),
    role: turn.role,
    preview: asTitle(turn.text),
    tokens: turn.tokens,
  }));

function select(turns: readonly TextTurn[], selection: AttachSelection): readonly TextTurn[] {
  if (typeof selection === 'string') return turns.slice(Math.max(0, turns.length - LAST[selection]));
  const known = new Set(turns.flatMap(({ ids }) => ids));
  const unknown = selection.picked.find((id) => !known.has(id));
  if (unknown !== undefined)
    throw new RethreadError('not-found', `No prompt or reply has the id "${unknown}".`);
  const picked = new Set(selection.picked);
  return turns.filter(({ ids }) => ids.some((id) => picked.has(id)));
}

/** Never shortens what was chosen: the estimate lets the user choose less. Secrets are masked. */
export function selectAttachment(turns: readonly TextTurn[], selection: AttachSelection): Attachment {
  const chosen = select(turns, selection);
  const label = `${chosen.length} of ${counted(turns.length, 'earlier message')}`;
  if (chosen.length === 0) return { ids: [], label, text: '', outline: [], block: '', masked: 0, tokens: 0 };
  const text = `${label} of this conversation. Tool calls are short accounts, and reasoning is not included.\n\n${turnsAsText(chosen)}`;
  const block = wrapContext(label, text);
  const outline = chosen.map((turn) => `${turn.role === 'user' ? 'You' : 'Agent'}: ${asTitle(turn.text)}`);
  return {
    ids: chosen.map(idOf),
    label,
    text,
    outline,
    block,
    masked: countMasks(text),
    tokens: estimateTokens(block),
  };
}

/** Whether context with this label is what `selectAttachment` made, rather than what an agent added. */
export const isAttachmentLabel = (label: string): boolean => /^\d+ of [\d,]+ earlier messages?$/.test(label);

/** From the name of a choice, or message ids with commas between. */
export const parseSelection = (text: string): AttachSelection =>
  Object.hasOwn(LAST, text)
    ? (text as keyof typeof LAST)
    : { picked: text.split(',').map((id) => id.trim()) };
