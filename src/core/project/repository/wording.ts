// How every app words the repository index and its map. Nothing here needs Node.
import { aboutTokens, counted } from '../../session/labels.ts';
import type { RepositoryMap } from './map.ts';
import type { IndexReport } from './repository-index.ts';

export function indexSummary({ worktree, files, symbols, changed, removed, languages }: IndexReport): string {
  const work = changed + removed === 0 ? 'nothing changed' : `${changed} read, ${removed} removed`;
  const counts = Object.entries(languages).map(([name, count]) => `${name} ${count}`);
  return `${worktree}: ${counted(files, 'file')}, ${counted(symbols, 'symbol')} (${work}).\n${counts.join(', ')}`.trim();
}

export const mapSummary = ({ shown, files, tokens }: RepositoryMap): string =>
  `${shown.length} of ${counted(files, 'indexed file')}, ${aboutTokens(tokens)}.`;
