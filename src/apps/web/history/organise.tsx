import { counted } from '../../../core/session/labels.ts';
import type { Session } from '../../../core/session/model.ts';
import { askText, confirm } from '../components/ask.tsx';
import { toast } from '../components/toast.tsx';
import { api } from '../server/connection.ts';

export async function rename({ ref, title: initial }: Session): Promise<void> {
  const title = await askText({ title: 'Rename session', label: 'Title', initial, action: 'Rename' });
  if (title !== undefined) await api.call('session.mark', { ref, title });
}

export const toggleFavorite = ({ ref, favorite }: Session): Promise<void> =>
  api.call('session.mark', { ref, favorite: !favorite });

export async function toggleArchived({ ref, archived }: Session): Promise<void> {
  await api.call('session.mark', { ref, archived: !archived });
  toast(archived ? 'Back in Recent.' : 'Moved to Archived.');
}

export async function deleteSessions(refs: string[]): Promise<void> {
  const { titles, notes, isRunning } = await api.call('session.planDeletion', { refs });
  const body = (
    <>
      <p>
        {titles.length === 1 ? `“${titles[0]}” leaves` : 'They leave'} the history, and Rethread’s copy is
        erased.
      </p>
      {isRunning && <p>The agent is still running in it.</p>}
      {notes.map((note) => (
        <p key={note} className="muted">
          {note}
        </p>
      ))}
    </>
  );
  const title = titles.length === 1 ? 'Delete this session?' : `Delete ${counted(titles.length, 'session')}?`;
  const wording = isRunning ? { action: 'Stop and delete', cancel: 'Stay' } : { action: 'Delete' };
  if (await confirm({ title, body, tone: 'danger', ...wording }))
    await api.call('session.delete', { refs, stop: isRunning });
}

export async function clearRecent(within?: string): Promise<void> {
  const refs = await api.call('history.recentRefs', { within });
  if (refs.length > 0) await deleteSessions(refs);
  else toast('There is nothing to clear. Favorites and archived sessions stay.');
}
