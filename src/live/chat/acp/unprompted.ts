import type { JsonObject } from '../../../core/base/json.ts';
import { isFinished } from './content.ts';

const OUTPUT = new Set<unknown>(['agent_message_chunk', 'agent_thought_chunk', 'tool_call', 'plan']);
/** A model can be silent for long, so an agent that reports the end of its turns is given more time. */
const SILENCE_MS = { reported: 30_000, unreported: 3000 };

export const isOutput = ({ sessionUpdate }: JsonObject): boolean => OUTPUT.has(sessionUpdate);

/** Claude Code's adapter reports usage as it goes, and adds the cost only when a turn ends. */
export const isTurnEnd = ({ sessionUpdate, cost }: JsonObject): boolean =>
  sessionUpdate === 'usage_update' && cost !== undefined;

/**
 * Work that an agent starts by itself, as Claude Code does when a background command ends. ACP has no message for
 * its end, so it lasts until the agent reports its cost, or falls silent with no tool call under way.
 */
export class UnpromptedWork {
  readonly ended: Promise<void>;
  isOver = false;
  readonly #openCalls = new Set<unknown>();
  readonly #silence: NodeJS.Timeout;
  #resolve = () => {};

  constructor(reportsTurnEnd: boolean) {
    this.ended = new Promise((resolve) => (this.#resolve = resolve));
    this.#silence = setTimeout(
      () => this.#openCalls.size === 0 && this.end(),
      reportsTurnEnd ? SILENCE_MS.reported : SILENCE_MS.unreported,
    );
  }

  observe(update: JsonObject): void {
    if (this.isOver) return;
    if (isFinished(update)) this.#openCalls.delete(update.toolCallId);
    else if (update.sessionUpdate === 'tool_call') this.#openCalls.add(update.toolCallId);
    if (isTurnEnd(update)) this.end();
    else this.#silence.refresh();
  }

  end(): void {
    this.isOver = true;
    clearTimeout(this.#silence);
    this.#resolve();
  }
}
