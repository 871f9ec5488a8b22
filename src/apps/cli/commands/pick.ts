import { openPicker, type PickerOptions } from '../../tui/picker.ts';
import { tellDoubtfulRules, withHistory } from '../open-history.ts';

/** Bare `rethread`. */
export async function pick(options: PickerOptions = {}): Promise<void> {
  const { stdin, stdout, env } = process;
  if (!stdin.isTTY || !stdout.isTTY || env.TERM === 'dumb')
    return (await import('./list.ts')).list([], { refresh: options.refresh });
  await withHistory({ refresh: false }, async (history) => {
    const intent = await openPicker(history, options);
    if (options.refresh !== false && !history.refresher.isReading) await tellDoubtfulRules(history);
    if (intent) process.exitCode = await (await import('../carry-on.ts')).carryOn(history, intent);
  });
}
