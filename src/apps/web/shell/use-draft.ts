import { useEffect, useRef, useState } from 'react';
import type { Tab } from '../../../live/workspace/model.ts';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { keepOffline, takeOffline } from '../server/offline-store.ts';

const SAVE_MS = 300;
const OFFLINE_NAME = 'draft-';

async function keepDraftOffline(id: string, text: string): Promise<void> {
  if (await keepOffline(OFFLINE_NAME + id, text)) return;
  throw new Error(
    'This draft is too long to keep while the server is down. Copy it before you leave the page.',
  );
}

/** Gives the server the drafts that have waited for it. Call it before anything can be typed. */
export const recoverOfflineDrafts = (): Promise<void> =>
  takeOffline(OFFLINE_NAME, (text, id) => api.call('tab.recoverDraft', { id, text }));

/** A tab's unsent text. It is saved as it is typed, and follows other windows while this one has nothing to save. */
export function useDraft({ id, draft: stored = '' }: Tab): [draft: string, setDraft: (text: string) => void] {
  const [draft, setShown] = useState(stored);
  const own = useRef<{ unsaved?: string; timer?: number; saving: number }>({ saving: 0 }).current;

  function save(): void {
    const text = own.unsaved;
    clearTimeout(own.timer);
    own.timer = own.unsaved = undefined;
    if (text === undefined) return;
    own.saving++;
    // The server's echo of this text follows its answer, and must not replace what was typed since.
    attempt(() =>
      api
        .call('tab.update', { id, draft: text || null })
        .catch((error: unknown) => (api.isClosed ? keepDraftOffline(id, text) : Promise.reject(error)))
        .finally(() => setTimeout(() => own.saving--, SAVE_MS)),
    );
  }

  useEffect(() => {
    if (own.unsaved === undefined && own.saving === 0) setShown(stored);
  }, [stored]);

  useEffect(() => {
    addEventListener('beforeunload', save);
    return () => {
      removeEventListener('beforeunload', save);
      save();
    };
  }, [id]);

  return [
    draft,
    (text) => {
      setShown(text);
      own.unsaved = text;
      if (text === '' || api.isClosed) save();
      else own.timer ??= window.setTimeout(save, SAVE_MS);
    },
  ];
}
