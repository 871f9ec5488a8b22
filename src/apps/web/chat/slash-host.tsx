// The browser's way of doing what the shared slash commands ask for.
import type { Host } from '../../slash/host.ts';
import { quickPick } from '../commands/quick-pick.tsx';
import { attempt, toast } from '../components/toast.tsx';
import { carryOn } from '../history/carry-on.tsx';
import { showHistory } from '../history/history-dialog.tsx';
import { restore } from '../history/restore.ts';
import { api } from '../server/connection.ts';
import { shownWorktree } from '../shell/workbench.ts';
import { showText } from './sent-text.tsx';

export const slashHost = (
  chat: Pick<Host, 'id' | 'view' | 'showContext' | 'reloadPack' | 'retry'>,
): Host => ({
  ...chat,
  client: api,
  worktree: shownWorktree.value,
  open: restore,
  browse: showHistory,
  fork: carryOn,
  choose: (title, offers) =>
    quickPick({
      title,
      placeholder: title,
      choices: offers.map((offer) => ({ ...offer, detail: <span className="muted">{offer.detail}</span> })),
    }),
  tell: toast,
  meanwhile: attempt,
  show: showText,
});
