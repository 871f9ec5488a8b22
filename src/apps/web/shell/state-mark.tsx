import { type LucideIcon, MessageSquare, SquareTerminal, Terminal, TriangleAlert } from 'lucide-react';
import { STATE_LABELS } from '../../../core/session/labels.ts';
import type { SessionState, Status } from '../../../core/session/state.ts';
import type { TabKind } from '../../../live/workspace/model.ts';
import type { TabStatus, TabView } from '../../../live/workspace/views.ts';
import { Badge, Spinner } from '../components/notices.tsx';

const LABELS = { ...STATE_LABELS, active: 'active', open: 'open' };
const TONES = {
  running: 'accent',
  waiting: 'warning',
  failed: 'danger',
  interrupted: 'normal',
  finished: 'success',
  active: 'success',
  open: 'normal',
} as const;

type BadgeState = SessionState | TabStatus | 'open';

/** What its tab is doing comes first, if it has one. Most sessions are finished and closed, so those have no badge. */
export function badgeOf({ state, isOpen }: Partial<Status>, inTab?: TabStatus): BadgeState | undefined {
  if (inTab && inTab !== 'active') return inTab;
  if (state && state !== 'finished') return state;
  return inTab ?? (isOpen ? (state ?? 'open') : undefined);
}

export const StateBadge = ({ state }: { readonly state: BadgeState }) => (
  <Badge tone={TONES[state]}>{LABELS[state]}</Badge>
);

/** For where there is no room for the word. Each state has its own shape as well as its colour. */
export function StateMark({ state }: { readonly state: TabStatus }) {
  return (
    <span
      className="state-mark"
      data-state={state}
      role="img"
      aria-label={LABELS[state]}
      title={LABELS[state]}
    >
      {state === 'running' && <Spinner />}
    </span>
  );
}

export const KIND_ICONS: Record<TabKind, LucideIcon> = {
  chat: MessageSquare,
  terminal: SquareTerminal,
  shell: Terminal,
};

/** What is going on in a tab, or else that it fell back, or else its kind. */
export function TabMark({ tab: { kind, activity, fallback } }: { readonly tab: TabView }) {
  const Icon = fallback ? TriangleAlert : KIND_ICONS[kind];
  return (
    <span className="tab-mark" data-fallback={fallback && true} title={fallback}>
      {activity ? <StateMark state={activity} /> : <Icon aria-hidden />}
    </span>
  );
}
