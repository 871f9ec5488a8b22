import { useEffect, useState } from 'react';
import type { FromPage, ToPage } from '../../client/framing.ts';
import { runCommand } from '../commands/commands.ts';
import { hotkeyOf, normalKey } from '../commands/keys.ts';
import { dismissDialogs } from '../components/ask.tsx';
import { viewSession } from '../history/session-view.tsx';
import { shownWorktree } from './workbench.ts';

const isFramed = parent !== window;

// Only what has the secret path can frame the page. Its origin differs with each editor and window.
const tellEditor = (message: FromPage) => parent.postMessage(message, '*');

function onKeyDown(event: KeyboardEvent): void {
  if (!['F1', normalKey('Mod+Shift+P')].includes(hotkeyOf(event) ?? '')) return;
  event.preventDefault();
  tellEditor({ type: 'palette' });
}

/** Follows an editor that frames the page, and gives its theme. `worktree` is undefined until the page is ready. */
export function useEditor(worktree: string | undefined): string | undefined {
  const [theme, setTheme] = useState(new URLSearchParams(location.search).get('theme') ?? undefined);
  useEffect(() => {
    if (!isFramed) return undefined;
    function onMessage({ source, data }: MessageEvent<ToPage>): void {
      if (source !== parent) return;
      if (data.type === 'theme') {
        for (const [name, value] of Object.entries(data.tokens))
          document.documentElement.style.setProperty(name, value);
        return setTheme(data.isDark ? 'dark' : 'light');
      }
      dismissDialogs();
      if (data.type === 'show') shownWorktree.value = data.worktree;
      if (data.type === 'read') viewSession(data.ref, data.messageId, data.isOnOtherBranch);
      if (data.type === 'newChat' || data.type === 'sessionMenu') runCommand(data.type);
    }
    const ended = new AbortController();
    addEventListener('message', onMessage, { signal: ended.signal });
    addEventListener('keydown', onKeyDown, { capture: true, signal: ended.signal });
    return () => ended.abort();
  }, []);
  useEffect(() => {
    if (isFramed && worktree !== undefined) tellEditor({ type: 'shows', worktree });
  }, [worktree]);
  return theme;
}
