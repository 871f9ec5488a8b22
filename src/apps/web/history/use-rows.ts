import { useMemo } from 'react';
import { agoOf, counted } from '../../../core/session/labels.ts';
import type { PreferenceValues } from '../../../live/workspace/preferences.ts';
import type { Input } from '../../client/client.ts';
import { attempt } from '../components/toast.tsx';
import { useNow } from '../components/use-now.ts';
import { api } from '../server/connection.ts';
import { useCall, useStream } from '../server/hooks.ts';
import { useWorkbench } from '../shell/workbench.ts';
import type { Row } from './session-list.tsx';

export const chooseView = (historyView: PreferenceValues['historyView']): void =>
  attempt(() => api.call('preferences.set', { historyView }));

/** The rows of whichever view is chosen, kept up to date. */
export function useRows({ shelf, cwd, ...filter }: Input<'history.watch'>) {
  const { preferences, activeTab } = useWorkbench();
  const now = useNow();
  const { value: overview } = useStream('history.overview', undefined);
  const { value: restored } = useCall(
    'session.get',
    activeTab?.ref && !activeTab.profile ? { ref: activeTab.ref } : null,
  );
  const wantsAgent = preferences.historyView === 'agent';
  const listed = useStream('agentList.watch', {
    profile: activeTab?.profile ?? restored?.profile,
    ...(wantsAgent ? filter : { limit: 0 }),
  });
  const agent = listed.value;
  const view = wantsAgent && !agent?.disabled && !listed.error ? 'agent' : 'local';
  const local = useStream('history.watch', view === 'local' ? { ...filter, shelf, cwd } : null);
  const found = local.value?.rows;
  const localRows = useMemo(() => found?.map((row): Row => ({ ...row.session, ...row })) ?? [], [found]);
  const common = { view, agent, overview } as const;

  if (view === 'agent') {
    const rows: readonly Row[] = agent?.rows ?? [];
    return {
      ...common,
      rows,
      isByDate: false,
      waiting: 0,
      isLoaded: agent !== undefined,
      isCurrent: listed.isCurrent,
      hasMore: rows.length >= filter.limit,
      hasSeveralFolders: agent?.hasSeveralFolders,
      note:
        agent &&
        (agent.fetchedAt
          ? `Fetched ${agoOf(agent.fetchedAt, now)}`
          : 'Not fetched yet. Each connection to the agent fetches its list.'),
      count:
        agent &&
        `${(filter.query || filter.within) && rows.length < filter.limit ? `${rows.length} of ` : ''}${counted(agent.total, 'session')}`,
    };
  }
  const { hasMore = false, total, note, isByDate = false, waiting = 0 } = local.value ?? {};
  const rows: readonly Row[] = localRows;
  return {
    ...common,
    rows,
    isLoaded: local.value !== undefined,
    isCurrent: local.isCurrent,
    hasMore,
    isByDate,
    waiting,
    hasSeveralFolders: overview?.hasSeveralFolders,
    note: local.error ?? note,
    count:
      local.value &&
      (total === undefined
        ? `${hasMore ? (isByDate ? 'Latest ' : 'Best ') : ''}${counted(rows.length, 'result')}`
        : counted(total, 'session')),
  };
}

export type FoundRows = ReturnType<typeof useRows>;
