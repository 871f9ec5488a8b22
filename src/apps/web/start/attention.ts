// What is waiting for the user, for the whole window, and the system's notifications of it.
import { useEffect, useRef } from 'react';
import { RethreadError } from '../../../core/base/errors.ts';
import type { Row } from '../../../core/history/listing.ts';
import { statusText } from '../../../core/session/labels.ts';
import type { SessionState } from '../../../core/session/state.ts';
import { Store } from '../components/store.ts';
import { attempt, toast } from '../components/toast.tsx';
import { restore } from '../history/restore.ts';
import { spotOf } from '../history/spot.ts';
import { api } from '../server/connection.ts';
import { useStream } from '../server/hooks.ts';

export const attention = new Store<readonly Row[] | undefined>(undefined);

/** A browser grants notifications to one port, so it may have to be asked again after the server restarts. */
export const mayNotify = new Store('Notification' in window && Notification.permission === 'granted');

/** Goes to a session: its tmux pane if a terminal shows that, or else its tab. */
export async function goTo(row: Row): Promise<void> {
  const { ref, isOpen } = row;
  if (isOpen && (await api.call('session.showPane', { ref })))
    toast('Your terminal now shows its tmux pane.');
  else await restore({ ref }, spotOf(row));
}

export async function setNotifying(notifies: boolean): Promise<void> {
  if (notifies) {
    mayNotify.value = 'Notification' in window && (await Notification.requestPermission()) === 'granted';
    if (!mayNotify.value)
      throw new RethreadError(
        'refused',
        'The browser does not allow notifications for this page. Its site settings can change that.',
      );
  }
  await api.call('preferences.set', { notifies });
}

function isNews(state: SessionState | null, before: SessionState | undefined): boolean {
  if (state === 'finished') return before === 'running';
  return (state === 'waiting' || state === 'failed') && state !== before;
}

function notify(row: Row): void {
  // The tag keeps several windows from showing it once each.
  const options = { body: `${row.project} · ${statusText(row)}`, tag: row.ref, icon: '/icon.svg' };
  const notification = new Notification(row.title, options);
  notification.addEventListener('click', () => {
    window.focus();
    notification.close();
    attempt(() => goTo(row));
  });
}

/** Keeps `attention` current. What was so when the page opened is no news, nor is the session that the user is looking at. */
export function useAttention(notifies: boolean, shownRef: string | undefined): readonly Row[] | undefined {
  const rows = useStream('history.attention', undefined).value;
  const known = useRef<ReadonlyMap<string, SessionState | undefined>>(undefined);
  useEffect(() => {
    attention.value = rows;
    if (!rows) return;
    const before = known.current;
    known.current = new Map(rows.map(({ ref, state }) => [ref, state ?? before?.get(ref)]));
    if (!before || !notifies || !mayNotify.value) return;
    for (const row of rows)
      if (isNews(row.state, before.get(row.ref)) && !(row.ref === shownRef && document.hasFocus()))
        notify(row);
  }, [rows]);
  return rows;
}
