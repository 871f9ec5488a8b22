import path from 'node:path';
import { withHome } from '../../../core/base/places.ts';
import type { Intent } from '../../../core/continuity/plan.ts';
import type { History } from '../../../core/history/history.ts';
import type { Row } from '../../../core/history/listing.ts';
import { pathLine } from '../../terminal/text.ts';
import type { Answer, Dialog, Option } from '../dialog.ts';
import { fieldWith } from '../input/field.ts';

/** What a command may use of the picker. */
export interface Context {
  readonly history: History;
  readonly query: string;
  readonly cwd: string;
  /** Set while only this folder is listed. */
  readonly within?: string;
  readonly open?: Intent['open'];
  readonly given?: Partial<Intent>;
  /** Whether slow work may be left to another process. */
  readonly inBackground: boolean;
  /** Aborted by Esc or Ctrl+C. */
  readonly signal: Pick<AbortSignal, 'aborted'>;
  /** Says in the bottom line what is taking time. */
  showStatus(text: string): void;
  ask(dialog: Dialog): Promise<Answer>;
  copy(text: string): void;
}

export type Asker = Pick<Context, 'ask'>;

/** Opens a session in the reader, whether or not the list has it. */
export interface Visit {
  readonly visit: string;
  readonly messageId?: string;
}

/** An intent closes the picker. A text says what was done. Undefined: the user cancelled. */
export type Outcome = Intent | Visit | string | undefined;

export type Handler = (row: Row, context: Context) => Outcome | Promise<Outcome>;

export const confirm = async (context: Asker, title: string, lines: readonly string[]): Promise<boolean> =>
  (await context.ask({ kind: 'confirm', title, lines })) === true;

export async function choose<T extends Option>(
  context: Asker,
  title: string,
  options: readonly T[],
  lines: readonly string[] = [],
): Promise<T | undefined> {
  const answer = await context.ask({ kind: 'menu', title, lines, options, selected: 0 });
  return typeof answer === 'number' ? options[answer] : undefined;
}

export const tick = (isOn: boolean): string => (isOn ? '[x]' : '[ ]');

export async function chooseMany<T extends Option>(
  asker: Asker,
  title: string,
  options: readonly T[],
  ticked: readonly T[] = [],
) {
  const picked = new Set(ticked);
  for (let selected = 0; ;) {
    const rows = options.map((one) => ({ ...one, label: `${tick(picked.has(one))} ${one.label}` }));
    const answer = await asker.ask({
      kind: 'menu',
      title,
      lines: [],
      options: [{ label: 'Done' }, ...rows],
      selected,
    });
    if (typeof answer !== 'number') return undefined;
    const option = options[(selected = answer) - 1];
    if (!option) return options.filter((one) => picked.has(one));
    if (!picked.delete(option)) picked.add(option);
  }
}

export async function enter(
  context: Asker,
  title: string,
  text: string,
  lines: readonly string[] = [],
): Promise<string | undefined> {
  const answer = await context.ask({ kind: 'input', title, lines, field: fieldWith(text) });
  return typeof answer === 'string' ? answer.trim() : undefined;
}

/** Resolves with an absolute path. */
export async function enterPath(context: Context, title: string, text: string): Promise<string | undefined> {
  const { home } = context.history.places;
  const typed = await enter(context, title, text, [`From ${pathLine(context.cwd, home)}`]);
  if (!typed) return undefined;
  return path.resolve(context.cwd, withHome(typed, home));
}
