// For agents that do not show their session: it is the one that recorded the prompt sent from this very tab.
import type { History } from '../../core/history/history.ts';
import { textOf } from '../../core/session/model.ts';

/** Some stores round their times down to the second. */
const EARLY_MS = 1500;
/** What was only seen on the screen counts for a moment. What was typed counts until a long turn is recorded. */
const SEEN_MS = 15_000;
const TYPED_MS = 30 * 60_000;
/** A shorter prompt could be on the screen by chance, or inside another. */
const DISTINCT_LENGTH = 12;
const COMPARED_LENGTH = 40;
const REMEMBERED = 8;
const TYPED_LIMIT = 4096;

export interface Prompt {
  readonly ref: string;
  readonly text: string;
  readonly at: number;
}

interface Submission {
  readonly at: number;
  readonly typed: string;
  readonly seen: string;
}

/** Wrapping, frames and quoting change everything else. */
const letters = (text: string) => text.replace(/[^\p{L}\p{N}]/gu, '');

function isOf({ at, typed, seen }: Submission, prompt: Prompt): boolean {
  const [start, delay] = [letters(prompt.text).slice(0, COMPARED_LENGTH), prompt.at - at];
  if (!start || delay < -EARLY_MS || delay > TYPED_MS) return false;
  if (start.length < DISTINCT_LENGTH) return typed === start;
  return typed.includes(start) || (delay < SEEN_MS && seen.includes(start));
}

/** The latest prompt of each of a profile's sessions that have been active since then. */
export function promptsSince(history: History, agent: string, profile: string, since: number): Prompt[] {
  const active = history.list({ where: (row) => row.agent === agent && row.updatedAt >= since - EARLY_MS });
  return active.flatMap(({ ref, updatedAt, profile: own }) => {
    if (own !== profile) return [];
    const transcript = history.transcript(ref);
    const message = transcript.messageAt(transcript.items.findLastIndex((item) => item.isPrompt));
    return message ? [{ ref, text: textOf(message.parts), at: Date.parse(message.time ?? updatedAt) }] : [];
  });
}

/** What Enter was pressed on in one tab, and no session has been seen to record. In memory only. */
export class Submissions {
  #open: Submission[] = [];
  #typed = '';

  /** Undefined if none is open. */
  get oldestAt(): number | undefined {
    return this.#open.find(({ at }) => Date.now() - at < TYPED_MS)?.at;
  }

  type(keys: string): void {
    const text = keys.replace(/\x1b(?:\[[0-?]*[@-~]|O.)/g, '');
    if (this.#typed.length < TYPED_LIMIT) this.#typed += text.slice(0, TYPED_LIMIT);
  }

  /** Whether what has been typed since the last Enter is for the model, rather than a command or an answer to a menu. */
  get isPrompt(): boolean {
    return !this.#typed.trimStart().startsWith('/') && letters(this.#typed).length > 1;
  }

  /** For an Enter that needs no recognising. */
  discard(): void {
    this.#typed = '';
  }

  submit(screen: readonly string[]): void {
    const submission = { at: Date.now(), typed: letters(this.#typed), seen: letters(screen.join('')) };
    this.#open = [...this.#open, submission].slice(-REMEMBERED);
    this.#typed = '';
  }

  /** How late the submission of this prompt is among the open ones, or -1. */
  rankOf(prompt: Prompt): number {
    return this.#open.findLastIndex((submission) => isOf(submission, prompt));
  }

  /** Forgets this one and those before it. */
  settle(rank: number): void {
    this.#open = this.#open.slice(rank + 1);
  }
}
