import { useEffect, useRef, useState } from 'react';
import type { Tab } from '../../../live/workspace/model.ts';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { keepOffline } from './offline-drafts.ts';

const SAVE_MS = 300;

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
        .catch((error: unknown) => (api.isClosed ? keepOffline(id, text) : Promise.reject(error)))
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
