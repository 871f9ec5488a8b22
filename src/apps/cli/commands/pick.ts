import { openPicker, type PickerOptions } from '../../tui/picker.ts';
import { withHistory } from '../open-history.ts';

/** Bare `rethread`. */
export async function pick(options: PickerOptions = {}): Promise<void> {
  const { stdin, stdout, env } = process;
  if (!stdin.isTTY || !stdout.isTTY || env.TERM === 'dumb')
    return (await import('./list.ts')).list({ refresh: options.refresh });
  const choice = await withHistory({ refresh: false }, (history) => openPicker(history, options));
  if (!choice) return;
  const { carryOn } = await import('../carry-on.ts');
  process.exitCode = await withHistory({ refresh: false }, (history) =>
    carryOn(history, { action: 'resume', ref: choice.ref }),
  );
}
