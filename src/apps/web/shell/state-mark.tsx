import { type LucideIcon, MessageSquare, SquareTerminal, Terminal, TriangleAlert } from 'lucide-react';
import type { TabKind } from '../../../live/workspace/model.ts';
import type { SessionState, TabView } from '../../../live/workspace/views.ts';
import { Badge, Spinner } from '../components/notices.tsx';

const STATES = {
  running: { label: 'running', tone: 'accent' },
  waiting: { label: 'waiting for you', tone: 'warning' },
  failed: { label: 'failed', tone: 'danger' },
  active: { label: 'active', tone: 'success' },
} as const;

export const StateBadge = ({ state }: { readonly state: SessionState }) => (
  <Badge tone={STATES[state].tone}>{STATES[state].label}</Badge>
);

/** For where there is no room for the word. Each state has its own shape as well as its colour. */
export function StateMark({ state }: { readonly state: SessionState }) {
  return (
    <span
      className="state-mark"
      data-state={state}
      role="img"
      aria-label={STATES[state].label}
      title={STATES[state].label}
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
