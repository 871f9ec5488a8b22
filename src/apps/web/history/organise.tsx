import './organise.css';
import type { DeletionItem } from '../../../core/history/organise/deletion-plan.ts';
import { counted } from '../../../core/session/labels.ts';
import type { Session } from '../../../core/session/model.ts';
import type { Input } from '../../client/client.ts';
import { ask, askText, confirm } from '../components/ask.tsx';
import { Button } from '../components/button.tsx';
import { Dialog, DialogActions } from '../components/dialog.tsx';
import { toast } from '../components/toast.tsx';
import { api } from '../server/connection.ts';

export async function rename({ ref, title: initial }: Session): Promise<void> {
  const ifBlank = 'An empty title brings back the session’s own.';
  const title = await askText({
    title: 'Rename session',
    label: 'Title',
    initial,
    action: 'Rename',
    ifBlank,
  });
  if (title !== undefined && title !== initial) await api.call('session.mark', { ref, title });
}

export const toggleFavorite = ({ ref, favorite }: Session): Promise<void> =>
  api.call('session.mark', { ref, favorite: !favorite });

export async function toggleArchived({ ref, archived }: Session): Promise<void> {
  await api.call('session.mark', { ref, archived: !archived });
  toast(archived ? 'Back in Recent.' : 'Moved to Archived.');
}

const SHOWN_SESSIONS = 200;

function DeletionList({ items }: { readonly items: readonly DeletionItem[] }) {
  return (
    <ul className="deletion-list" aria-label="Sessions to delete" tabIndex={0}>
      {items.slice(0, SHOWN_SESSIONS).map(({ ref, title, day, warnings, file }) => (
        <li key={ref}>
          <div className="row">
            <strong className="grow truncate">{title}</strong>
            <time className="muted">{day}</time>
          </div>
          {warnings.map((warning) => (
            <p key={warning} className="deletion-warning">
              {warning}
            </p>
          ))}
          {file && <p className="muted">The agent’s file: {file}</p>}
        </li>
      ))}
      {items.length > SHOWN_SESSIONS && <li className="muted">and {items.length - SHOWN_SESSIONS} more</li>}
    </ul>
  );
}

/** The second question of a bulk deletion. Undefined: the user cancelled. */
function mayTakeLastCopies(lost: readonly DeletionItem[], hasOthers: boolean): Promise<boolean | undefined> {
  return ask<boolean>((answer) => (
    <Dialog title="Delete what exists nowhere else?" onClose={() => answer()}>
      <div className="dialog-body stack">
        <p>All or part of {counted(lost.length, 'session')} cannot be brought back.</p>
        <DeletionList items={lost} />
      </div>
      <DialogActions>
        {/* Away from the first question's button, which a double click would otherwise press twice. */}
        <Button tone="danger" className="apart" onClick={() => answer(true)}>
          Delete for good
        </Button>
        {hasOthers && <Button onClick={() => answer(false)}>Delete only the others</Button>}
        <Button data-autofocus onClick={() => answer()}>
          Cancel
        </Button>
      </DialogActions>
    </Dialog>
  ));
}

export async function deleteSessions(refs: string[], { isBulk = refs.length > 1 } = {}): Promise<void> {
  const { items, notes, isRunning } = await api.call('session.planDeletion', { refs });
  const body = (
    <>
      <p>{items.length === 1 ? 'It leaves' : 'They leave'} the history, and Rethread’s copy is erased.</p>
      <DeletionList items={items} />
      {isRunning && <p>The agent is still running in {items.length === 1 ? 'it' : 'some of them'}.</p>}
      {notes.map((note) => (
        <p key={note} className="muted">
          {note}
        </p>
      ))}
    </>
  );
  const title = items.length === 1 ? 'Delete this session?' : `Delete ${counted(items.length, 'session')}?`;
  const wording = isRunning ? { action: 'Stop and delete', cancel: 'Stay' } : { action: 'Delete' };
  if (!(await confirm({ title, body, tone: 'danger', ...wording }))) return;
  const lost = items.filter(({ hasLastCopy }) => hasLastCopy);
  const lastCopies = isBulk
    ? lost.length > 0 && (await mayTakeLastCopies(lost, lost.length < items.length))
    : true;
  if (lastCopies !== undefined) await api.call('session.delete', { refs, stop: isRunning, lastCopies });
}

export async function clearListed(listed: Input<'history.refsToClear'>): Promise<void> {
  const refs = await api.call('history.refsToClear', listed);
  if (refs.length > 0) await deleteSessions(refs, { isBulk: true });
  else if (listed.query.trim()) toast('There is nothing to delete. Favorites and inexact matches stay.');
  else toast('There is nothing to clear. Favorites and archived sessions stay.');
}
