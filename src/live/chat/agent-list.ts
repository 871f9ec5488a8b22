// The Agent view of the history: the sessions that an agent itself lists.
import { type Profile, profileLabel } from '../../core/agents/profiles.ts';
import type { History, Hit } from '../../core/history/history.ts';
import type { ListedSession } from '../../core/library/local-state.ts';
import { beforeContext } from '../../core/session/attached-context.ts';
import { asTitle, type Session } from '../../core/session/model.ts';
import type { AgentInfo } from './agent-cache.ts';

export interface AgentRow extends ListedSession {
  readonly title: string;
  readonly project: string;
  /** Absent if Rethread has no transcript of it. */
  readonly session?: Session | Hit;
  /** Why it cannot be opened. */
  readonly unavailable?: string;
}

export interface AgentList {
  readonly profile: string;
  readonly label: string;
  /** Why the agent has no list. */
  readonly disabled?: string;
  /** ISO 8601. Absent until it has been connected. */
  readonly fetchedAt?: string;
  /** Before any filter. */
  readonly total: number;
  readonly hasSeveralFolders: boolean;
  readonly rows: readonly AgentRow[];
}

export interface AgentListFilter {
  readonly query?: string;
  readonly within?: string;
  readonly limit: number;
}

export function agentList(
  history: History,
  profile: Profile,
  info: AgentInfo,
  filter: AgentListFilter,
): AgentList {
  const { query = '', within, limit } = filter;
  const { catalog } = history;
  const label = profileLabel(profile);
  const marks = history.marks.all();
  const local = new Map(catalog.rows.map((row) => [row.ref, row]));
  const { sessions = [], syncedAt } = history.local.agentList(profile.name) ?? {};
  const listed = sessions
    .filter(({ ref, cwd }) => !marks.get(ref)?.deleted && !history.isExcluded(cwd))
    .map((row) => ({
      ...row,
      title: local.get(row.ref)?.title ?? (asTitle(beforeContext(row.title ?? '')) || 'Untitled'),
    }))
    .sort((a, b) => (b.updatedAt ?? '').localeCompare(a.updatedAt ?? ''));
  const isHere = within ? history.projects.within(within) : () => true;
  const inFolder = listed.filter(({ cwd }) => isHere(cwd));

  const refs = new Set(inFolder.map(({ ref }) => ref));
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const found =
    words.length > 0 ? history.search(query, { limit, where: ({ ref }) => refs.has(ref) }).sessions : [];
  const hits = new Map(found.map((hit) => [hit.ref, hit]));
  const nameOf = history.projectNamer();
  const rows = inFolder
    .filter(({ ref, title }) => hits.has(ref) || words.every((word) => title.toLowerCase().includes(word)))
    .slice(0, limit)
    .map((listedRow): AgentRow => {
      const row = { ...listedRow, project: nameOf(listedRow.cwd ?? null) };
      const known = local.get(row.ref);
      if (known) return { ...row, session: hits.get(row.ref) ?? catalog.session(known) };
      return info.canRestore
        ? row
        : { ...row, unavailable: `${label} cannot restore it, and Rethread has no transcript.` };
    });
  const canList = info.canList ?? (profile.acp || !profile.agent?.acp?.hasNoList);
  return {
    profile: profile.name,
    label,
    disabled: canList ? undefined : `${label} keeps no list of its sessions. The Local view has them.`,
    fetchedAt: syncedAt,
    total: listed.length,
    hasSeveralFolders: new Set(listed.map(({ cwd }) => cwd)).size > 1,
    rows,
  };
}
