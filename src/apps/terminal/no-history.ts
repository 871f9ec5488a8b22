import { isWithin } from '../../core/base/places.ts';
import type { ProfileReport } from '../../core/history/diagnosis.ts';
import { plainLine } from './text.ts';

export const withTilde = (file: string, home: string): string =>
  plainLine(isWithin(file, home) ? `~${file.slice(home.length)}` : file);

export function noHistoryLines(profiles: readonly ProfileReport[], home: string): string[] {
  const places = profiles.filter(({ stores }) => stores.length > 0);
  return [
    'No sessions found. Rethread looked in:',
    ...places.map(
      ({ label, stores }) =>
        `  ${label.padEnd(14)}${stores.map(({ root }) => withTilde(root, home)).join(', ')}`,
    ),
    'Run "rethread demo" to try it on made-up sessions.',
  ];
}
