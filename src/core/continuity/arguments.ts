// Which of the user's arguments for an agent are remembered: its settings, and never a prompt.
import type { OptionNames } from '../agents/continuation.ts';

const OPTION = /^(--[a-z][\w.-]*|-[a-z]\S*?)(=.*)?$/is;
const UNKNOWN_AGENT: OptionNames = { oneOff: '-p --print --prompt', switches: '' };

const setOf = (names = '') => new Set(names.split(/\s+/));

/** The arguments without a prompt, whether an option gives it or it stands alone, and without what only serves one. */
export function lastingArguments(args: readonly string[], names = UNKNOWN_AGENT): string[] {
  const [oneOff, switches, lists] = [setOf(names.oneOff), setOf(names.switches), setOf(names.lists)];
  const isSwitch = (name: string) => switches.has(name) || name.startsWith('--no-');
  /** In `-yp`, the first letter that is no switch decides what follows. */
  const deciding = (name: string) =>
    name.startsWith('--') || isSwitch(name)
      ? name
      : (Array.from(name.slice(1), (letter) => `-${letter}`).find((one) => !isSwitch(one)) ??
        name.slice(0, 2));

  const lasting: string[] = [];
  let valuesLeft = 0;
  for (const word of args) {
    if (word === '--') break;
    const [, written, attached] = OPTION.exec(word) ?? [];
    if (written === undefined) {
      if (valuesLeft-- > 0) lasting.push(word);
      continue;
    }
    const name = deciding(written);
    const hasValue = attached !== undefined || !written.endsWith(name.slice(1));
    if (!oneOff.has(name)) lasting.push(word);
    valuesLeft = oneOff.has(name) || isSwitch(name) || hasValue ? 0 : lists.has(name) ? Infinity : 1;
  }
  return lasting;
}
