import {
  Clock,
  Ellipsis,
  EyeOff,
  Folder,
  FolderGit2,
  FolderMinus,
  FolderPlus,
  GitBranch,
  Layers,
} from 'lucide-react';
import { memo } from 'react';
import { counted } from '../../../core/session/labels.ts';
import type { ProjectView, WorktreeView } from '../../../live/workspace/projects.ts';
import { IconButton } from '../components/button.tsx';
import { ContextMenu, Menu, type MenuEntry } from '../components/menu.tsx';
import { Badge } from '../components/notices.tsx';
import { showHistory } from '../history/history-dialog.tsx';
import { api } from '../server/connection.ts';
import { StateMark } from '../shell/state-mark.tsx';
import { shownWorktree } from '../shell/workbench.ts';
import { nameGroup, worktreeName } from './actions.ts';

export function Counts({ of }: { readonly of: readonly WorktreeView[] }) {
  const sum = (key: 'tabs' | 'running' | 'waiting') =>
    of.reduce((total, worktree) => total + worktree[key], 0);
  const busy = (['waiting', 'running'] as const).filter((state) => sum(state) > 0);
  return (
    <span className="counts">
      {busy.map((state) => (
        <span key={state} className="row" data-state={state} title={`${sum(state)} ${state}`}>
          <StateMark state={state} />
          {sum(state)}
        </span>
      ))}
      {busy.length === 0 && sum('tabs') > 0 && <span title={counted(sum('tabs'), 'tab')}>{sum('tabs')}</span>}
    </span>
  );
}

function projectEntries(
  { root, group, worktrees }: ProjectView,
  groups: readonly string[],
  shown: string,
): MenuEntry[] {
  const roots = [root];
  const moveTo = (name: string) => () => api.call('projects.group', { roots, name });
  return [
    ...groups
      .filter((name) => name !== group)
      .map((name) => ({ label: `Move to ${name}`, icon: Layers, run: moveTo(name) })),
    { label: 'Move to a new group…', icon: FolderPlus, run: () => nameGroup(roots) },
    group !== undefined && { label: `Take out of ${group}`, icon: FolderMinus, run: moveTo('') },
    'separator',
    {
      label: 'Remove from the sidebar',
      icon: EyeOff,
      isDisabled: worktrees.some(({ tabs, path }) => tabs > 0 || path === shown),
      run: () => api.call('projects.remove', { root }),
    },
  ];
}

interface ProjectProps {
  readonly project: ProjectView;
  readonly groups: readonly string[];
  readonly shown: string;
}

/** A project with one worktree is one row. */
export const ProjectRows = memo(({ project, groups, shown }: ProjectProps) => {
  const { name, root, worktrees } = project;
  const entries = projectEntries(project, groups, shown);
  const isSingle = worktrees.length === 1;
  const row = (worktree: WorktreeView) => {
    const { path, branch, isGone } = worktree;
    const Icon = isSingle ? (branch ? FolderGit2 : Folder) : GitBranch;
    const history = {
      label: 'History of this worktree',
      icon: Clock,
      run: () => showHistory('', { isHere: true }),
    };
    return (
      <div key={path} className="worktree" data-nested={!isSingle}>
        <button
          type="button"
          className="row grow"
          title={path}
          aria-current={path === shown}
          onClick={() => (shownWorktree.value = path)}
        >
          <Icon aria-hidden />
          <span className="truncate">{isSingle ? name : worktreeName(worktree)}</span>
          <span className="grow truncate muted">{isSingle && branch}</span>
          {isGone && <Badge tone="warning">missing</Badge>}
          <Counts of={[worktree]} />
        </button>
        {path === shown && (
          <Menu
            align="start"
            entries={[history, 'separator', ...entries]}
            trigger={<IconButton icon={Ellipsis} label="Worktree actions" />}
          />
        )}
      </div>
    );
  };
  return (
    <ContextMenu entries={entries} target={<div role="group" aria-label={name} />}>
      {!isSingle && (
        <div className="project row" title={root}>
          <FolderGit2 aria-hidden />
          <span className="truncate">{name}</span>
        </div>
      )}
      {worktrees.map(row)}
    </ContextMenu>
  );
});
