// What the keys do to a session. This loads when one is first used.
import { planFor } from '../../core/continuity/planning.ts';
import { shellLine } from '../../core/continuity/shell-line.ts';
import type { History } from '../../core/history/history.ts';
import type { Command } from './bindings.ts';
import type { Dialog } from './dialog.ts';
import type { Row } from './results.ts';

/** What the user wants to carry on with. Nothing has been started. */
export interface Choice {
  readonly ref: string;
}

export interface Context {
  readonly history: History;
  /** Resolves with null if the user cancels. */
  ask(dialog: Dialog): Promise<number | string | true | null>;
  copy(text: string): void;
}

/** A choice closes the picker, and a text says what was done. */
type Outcome = Choice | string | undefined;

export const COMMANDS: Record<Command, (row: Row, context: Context) => Outcome | Promise<Outcome>> = {
  resume: ({ ref }) => ({ ref }),
  copy({ ref }, context) {
    const line = shellLine(planFor(context.history, { action: 'resume', ref }));
    context.copy(line);
    return `Copied: ${line}`;
  },
};
