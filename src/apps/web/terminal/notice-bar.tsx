import { ChevronDown, X } from 'lucide-react';
import type { Choice } from '../../../core/continuity/plan.ts';
import type { Notice, Phase } from '../../../live/terminal/model.ts';
import { isBusy } from '../../../live/workspace/model.ts';
import type { TabView } from '../../../live/workspace/views.ts';
import { askText } from '../components/ask.tsx';
import { Button, IconButton } from '../components/button.tsx';
import { Menu } from '../components/menu.tsx';
import { Banner } from '../components/notices.tsx';
import { attempt } from '../components/toast.tsx';
import { DeletedBanner } from '../history/deleted.tsx';
import { viewSession } from '../history/session-view.tsx';
import { api } from '../server/connection.ts';
import { closeTab, mayStop } from '../shell/tab-actions.tsx';

const start = ({ id }: TabView) => attempt(() => api.call('terminal.start', { id }));

async function take({ id, label: title, activity }: TabView, { label, asksFolder }: Choice): Promise<void> {
  if (isBusy(activity) && !(await mayStop(title, 'switch'))) return;
  const submit = (cwd?: string) => api.call('terminal.take', { id, offer: label, cwd });
  await (asksFolder ? askText({ title: label, label: 'Folder', action: 'Use it', submit }) : submit());
}

interface NoticeProps {
  readonly tab: TabView;
  readonly notice: Notice;
  readonly phase: Phase;
}

/** Why the tab is not in its session, with the old transcript and the ways back. */
export function NoticeBar({ tab, notice: { reason, offers }, phase }: NoticeProps) {
  const [best, ...others] = offers;
  const isBlocked = phase === 'blocked';
  const ref = tab.fallback && !isBlocked ? tab.formerRef : (tab.ref ?? tab.formerRef);
  const actions = (
    <div className="terminal-actions">
      {best && (
        <Button tone="primary" title={best.label} onClick={() => attempt(() => take(tab, best))}>
          <span className="truncate">{best.label}</span>
        </Button>
      )}
      {!best && isBlocked && <Button onClick={() => start(tab)}>Try again</Button>}
      {ref && <Button onClick={() => viewSession(ref)}>View transcript</Button>}
      {others.length > 0 && (
        <Menu
          trigger={<IconButton icon={ChevronDown} label="Other ways to carry on" />}
          entries={others.map((offer) => ({ label: offer.label, run: () => take(tab, offer) }))}
        />
      )}
      {!isBlocked && (
        <IconButton
          icon={X}
          label="Dismiss"
          onClick={() => attempt(() => api.call('terminal.dismiss', { id: tab.id }))}
        />
      )}
    </div>
  );
  return (
    <Banner tone="warning" actions={actions}>
      {reason}
    </Banner>
  );
}

export function EndedBar({ tab, exitCode }: { readonly tab: TabView; readonly exitCode?: number }) {
  const what = tab.kind === 'shell' ? 'The shell' : 'The agent';
  const actions = (
    <div className="terminal-actions">
      <Button onClick={() => start(tab)}>{tab.ref ? 'Resume' : 'Start again'}</Button>
      <Button onClick={() => attempt(() => closeTab(tab))}>Close tab</Button>
    </div>
  );
  if (tab.deletedRef) return <DeletedBanner tab={tab} actions={actions} />;
  return (
    <Banner actions={actions}>
      {what} has ended{exitCode ? ` with code ${exitCode}` : ''}.
    </Banner>
  );
}
