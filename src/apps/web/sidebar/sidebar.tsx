import './sidebar.css';
import { ChevronRight, FolderPlus, Pencil, Ungroup } from 'lucide-react';
import { useEffect, useMemo, useState } from 'react';
import { useCommand } from '../commands/commands.ts';
import { IconButton } from '../components/button.tsx';
import { ContextMenu } from '../components/menu.tsx';
import { attempt } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { useStream } from '../server/hooks.ts';
import { shownWorktree, useWorkbench, waitingElsewhere } from '../shell/workbench.ts';
import { addProject, nameGroup, pickWorktree } from './actions.ts';
import { Counts, ProjectRows } from './project-rows.tsx';

/** As in sidebar.css. In a narrow window it lies over the tabs, and only until something is chosen. */
const NARROW = '(width < 720px)';

export function Sidebar() {
  const { hasSidebar } = useWorkbench().preferences;
  const shown = shownWorktree.use();
  const [visit, setVisit] = useState(0);
  const [isOver, setIsOver] = useState(false);
  const { value: projects } = useStream('projects.watch', { visit }, { keepsLast: true });
  const groups = useMemo(
    () => [...new Set(projects?.flatMap(({ group }) => group ?? []))].sort(),
    [projects],
  );

  useCommand('addProject', addProject);
  useCommand('goToWorktree', () => pickWorktree(projects ?? []));
  useCommand('toggleSidebar', () =>
    matchMedia(NARROW).matches
      ? setIsOver(!isOver)
      : api.call('preferences.set', { hasSidebar: !hasSidebar }),
  );
  useEffect(() => {
    setIsOver(false);
    attempt(() => api.call('projects.select', { worktree: shown }));
  }, [shown]);
  useEffect(() => {
    const others = projects?.flatMap(({ worktrees }) => worktrees).filter(({ path }) => path !== shown) ?? [];
    waitingElsewhere.value = others.reduce((sum, { waiting }) => sum + waiting, 0);
  }, [projects, shown]);
  useEffect(() => {
    const moved = projects
      ?.flatMap(({ worktrees }) => worktrees)
      .find(({ formerPaths }) => formerPaths.includes(shown));
    if (moved) shownWorktree.value = moved.path;
  }, [projects, shown]);
  useEffect(() => {
    const onFocus = () => setVisit(Date.now());
    addEventListener('focus', onFocus);
    return () => removeEventListener('focus', onFocus);
  }, []);

  const inGroup = (name?: string) => projects?.filter(({ group }) => group === name) ?? [];
  const rowsOf = (name?: string) =>
    inGroup(name).map((project) => (
      <ProjectRows key={project.root} project={project} groups={groups} shown={shown} />
    ));
  const groupOf = (name: string) => {
    const roots = inGroup(name).map(({ root }) => root);
    const entries = [
      { label: 'Rename group…', icon: Pencil, run: () => nameGroup(roots, name) },
      { label: 'Ungroup', icon: Ungroup, run: () => api.call('projects.group', { roots, name: '' }) },
    ];
    return (
      <details key={name} className="project-group" open>
        <ContextMenu entries={entries} target={<summary className="row" />}>
          <ChevronRight aria-hidden />
          <span className="grow truncate">{name}</span>
          <Counts of={inGroup(name).flatMap(({ worktrees }) => worktrees)} />
        </ContextMenu>
        {rowsOf(name)}
      </details>
    );
  };
  return (
    <nav className="sidebar" aria-label="Projects" data-beside={hasSidebar} data-over={isOver}>
      <div className="sidebar-head row">
        <span className="grow">Projects</span>
        <IconButton icon={FolderPlus} label="Add a project" onClick={() => attempt(addProject)} />
      </div>
      <div className="sidebar-list">
        {groups.map(groupOf)}
        {rowsOf()}
      </div>
    </nav>
  );
}
