import type { ProfileReport } from '../../core/history/diagnosis.ts';
import { counted } from '../../core/session/labels.ts';
import { pathLine } from './text.ts';

/** The first agents are the most used, so their folders are named even if they are absent. */
const ALWAYS_NAMED = 3;

export function noHistoryLines(profiles: readonly ProfileReport[], home: string): string[] {
  const places = profiles.filter(({ stores }) => stores.length > 0);
  const named = places.filter(({ isAbsent }, at) => !isAbsent || at < ALWAYS_NAMED);
  const width = Math.max(...named.map(({ label }) => label.length)) + 2;
  const others = places.length - named.length;
  return [
    'No sessions found. Rethread looked in:',
    ...named.map(
      ({ label, stores }) =>
        `  ${label.padEnd(width)}${stores.map(({ root }) => pathLine(root, home)).join(', ')}`,
    ),
    ...(others > 0 ? [`  and the folders of ${counted(others, 'other agent')} (see "rethread doctor")`] : []),
    'Run "rethread demo" to try it on made-up sessions.',
  ];
}
