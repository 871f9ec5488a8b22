import { folderName } from '../../../core/session/labels.ts';
import type { ProjectView, WorktreeView } from '../../../live/workspace/projects.ts';
import { quickPick } from '../commands/quick-pick.tsx';
import { askText } from '../components/ask.tsx';
import { api } from '../server/connection.ts';
import { shownWorktree } from '../shell/workbench.ts';

export const worktreeName = ({ branch, path, clone }: WorktreeView): string =>
  branch && clone ? `${clone} · ${branch}` : (branch ?? folderName(path));

export async function addProject(): Promise<void> {
  await askText({
    title: 'Add a project by its folder',
    label: 'Folder',
    initial: '~/',
    action: 'Add',
    submit: async (folder) => (shownWorktree.value = await api.call('projects.add', { folder })),
  });
}

export async function nameGroup(roots: string[], initial?: string): Promise<void> {
  const title = initial ? 'Rename group' : 'New group';
  const submit = (name: string) => api.call('projects.group', { roots, name });
  await askText({ title, label: 'Group name', initial, action: initial ? 'Rename' : 'Create', submit });
}

export async function pickWorktree(projects: readonly ProjectView[]): Promise<void> {
  const choices = projects.flatMap(({ name, worktrees }) =>
    worktrees.map((worktree) => ({
      value: worktree.path,
      label: worktrees.length > 1 ? `${name} · ${worktreeName(worktree)}` : name,
    })),
  );
  const path = await quickPick({ title: 'Worktrees', placeholder: 'Go to a worktree', choices });
  if (path) shownWorktree.value = path;
}
