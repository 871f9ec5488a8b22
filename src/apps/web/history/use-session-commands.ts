import { filterText } from '../../../core/search/query/parse.ts';
import { useCommand } from '../commands/commands.ts';
import { askText } from '../components/ask.tsx';
import { api } from '../server/connection.ts';
import { carryOn, carryOnWhereItStopped, handOff } from './carry-on.tsx';
import { showHistory } from './history-dialog.tsx';
import { deleteSessions, toggleArchived, toggleFavorite } from './organise.tsx';
import { exportSession, importSession } from './transfer.tsx';

async function askBlame(): Promise<void> {
  const label = 'File and line, such as src/cart.ts:40';
  const place = (await askText({ title: 'Which session wrote this line?', label, action: 'Find' }))?.trim();
  if (place) await showHistory(filterText('blame', place));
}

/** The history's commands, and those for the session in the active tab. */
export function useSessionCommands(ref = ''): void {
  const session = () => api.call('session.get', { ref });
  const hasSession = ref !== '';
  useCommand('history', () => showHistory());
  useCommand('blame', askBlame);
  useCommand('importSession', importSession);
  useCommand('forkSession', () => carryOn({ action: 'fork', ref }), hasSession);
  useCommand('carryOn', () => carryOnWhereItStopped(ref), hasSession);
  useCommand('handOff', () => handOff(ref), hasSession);
  useCommand('toggleFavorite', async () => toggleFavorite(await session()), hasSession);
  useCommand('toggleArchived', async () => toggleArchived(await session()), hasSession);
  useCommand('exportSession', () => exportSession(ref), hasSession);
  useCommand('deleteSession', () => deleteSessions([ref]), hasSession);
}
