import type { ProfileReport } from '../../core/history/diagnosis.ts';
import { pathLine } from './text.ts';

export function noHistoryLines(profiles: readonly ProfileReport[], home: string): string[] {
  const places = profiles.filter(({ stores }) => stores.length > 0);
  return [
    'No sessions found. Rethread looked in:',
    ...places.map(
      ({ label, stores }) =>
        `  ${label.padEnd(14)}${stores.map(({ root }) => pathLine(root, home)).join(', ')}`,
    ),
    'Run "rethread demo" to try it on made-up sessions.',
  ];
}
