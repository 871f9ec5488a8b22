import { ChevronDown, Undo2 } from 'lucide-react';
import type { Side } from '../../../live/workspace/layout.ts';
import { runCommand, useCommand, useKeyLabels } from '../commands/commands.ts';
import { quickPick } from '../commands/quick-pick.tsx';
import { IconButton } from '../components/button.tsx';
import { Menu } from '../components/menu.tsx';
import { toast } from '../components/toast.tsx';
import { api } from '../server/connection.ts';
import { KIND_ICONS } from './state-mark.tsx';
import { openTab } from './tab-actions.tsx';
import { useWorkbench, type Workbench } from './workbench.ts';

/** One for each installed agent. */
export const newTerminals = ({ agents, workspace }: Workbench, side?: Side) =>
  agents
    .filter(({ hasTerminal, isInstalled }) => hasTerminal && isInstalled)
    .map(({ name, label }) => ({
      label: `${label} in a terminal`,
      run: () => openTab(workspace.worktree, { kind: 'terminal', profile: name, side }),
    }));

async function pickTerminal(workbench: Workbench): Promise<void> {
  const choices = newTerminals(workbench).map(({ label, run }) => ({ label, value: run }));
  if (choices.length === 0)
    return toast('No agent is installed. "rethread doctor" says what was looked for.');
  const open = await quickPick({ title: 'New terminal', placeholder: 'Run which agent?', choices });
  await open?.();
}

/** Every kind of tab that the New button does not open. */
export function NewTabMenu() {
  const workbench = useWorkbench();
  const { worktree, canReopen } = workbench.workspace;
  const labelOf = useKeyLabels();
  useCommand('newTerminal', () => pickTerminal(workbench));
  useCommand('newShell', () => openTab(worktree, { kind: 'shell' }));
  useCommand('reopenTab', () => api.call('tab.reopen', { worktree }), canReopen);
  const command = (name: 'newChat' | 'newShell' | 'reopenTab') => ({
    hint: labelOf(name),
    run: () => runCommand(name),
  });
  return (
    <Menu
      align="start"
      trigger={<IconButton className="new-tab-menu" icon={ChevronDown} label="Other kinds of tab" />}
      entries={[
        { label: 'Chat', icon: KIND_ICONS.chat, ...command('newChat') },
        ...newTerminals(workbench).map((entry) => ({ ...entry, icon: KIND_ICONS.terminal })),
        { label: 'Shell', icon: KIND_ICONS.shell, ...command('newShell') },
        'separator',
        { label: 'Reopen closed tab', icon: Undo2, isDisabled: !canReopen, ...command('reopenTab') },
      ]}
    />
  );
}
