import {
  ChartColumn,
  Clock,
  Command,
  House,
  ListTree,
  type LucideIcon,
  PanelLeft,
  Settings,
} from 'lucide-react';
import { shownTabs } from '../../../live/workspace/model.ts';
import {
  type CommandName,
  COMMANDS,
  runCommand,
  useCommand,
  useHotkeys,
  useKeyLabels,
} from '../commands/commands.ts';
import { showPalette } from '../commands/palette.tsx';
import { IconButton } from '../components/button.tsx';
import { useSessionCommands } from '../history/use-session-commands.ts';
import { showLog } from '../review/log-dialog.tsx';
import { showSecrets } from '../review/secrets-dialog.tsx';
import { api } from '../server/connection.ts';
import { showSettings } from '../settings/settings-dialog.tsx';
import { attention } from '../start/attention.ts';
import { showStart } from '../start/start-screen.tsx';
import { showStats } from '../stats/stats-dialog.tsx';
import { showSessionMenu } from './session-menu.tsx';
import { openTab } from './tab-actions.tsx';
import { useWorkbench, waitingElsewhere } from './workbench.ts';

const BUTTONS: readonly (readonly [CommandName, LucideIcon])[] = [
  ['start', House],
  ['sessionMenu', ListTree],
  ['history', Clock],
  ['stats', ChartColumn],
  ['palette', Command],
  ['settings', Settings],
];

function isDark(): boolean {
  const { theme } = document.documentElement.dataset;
  return theme === 'system' ? matchMedia('(prefers-color-scheme: dark)').matches : theme === 'dark';
}

const flag = (waiting: number) =>
  waiting > 0 && { className: 'flagged', 'aria-description': `${waiting} waiting for you` };

/** The commands of the whole window, and their buttons. */
export function Toolbar() {
  const { workspace, activeTab } = useWorkbench();
  const labelOf = useKeyLabels();
  useHotkeys();
  useSessionCommands(activeTab?.ref);
  useCommand('settings', showSettings);
  useCommand('start', showStart);
  useCommand('log', showLog);
  useCommand('secrets', showSecrets);
  useCommand('stats', showStats);
  useCommand('palette', () => showPalette(labelOf));
  useCommand('newChat', () =>
    openTab(workspace.worktree, {
      kind: 'chat',
      profile: activeTab?.kind === 'chat' ? activeTab.profile : undefined,
    }),
  );
  useCommand('sessionMenu', () => showSessionMenu(workspace));
  useCommand('toggleTheme', () => api.call('preferences.set', { theme: isDark() ? 'light' : 'dark' }));
  // The strip may have scrolled it out of sight.
  const shown = shownTabs(workspace);
  const waiting = workspace.tabs.filter(({ id, activity }) => activity === 'waiting' && !shown.includes(id));
  const waitingOutside = (attention.use() ?? []).filter(
    ({ state, ref }) => state === 'waiting' && !workspace.tabs.some((tab) => tab.ref === ref),
  );
  return (
    <div className="toolbar">
      {BUTTONS.map(([name, icon]) => (
        <IconButton
          key={name}
          data-command={name}
          icon={icon}
          label={COMMANDS[name].title}
          hint={labelOf(name)}
          onClick={() => runCommand(name)}
          {...(name === 'sessionMenu' && flag(waiting.length))}
          {...(name === 'start' && flag(waitingOutside.length))}
        />
      ))}
    </div>
  );
}

export function SidebarToggle() {
  const hint = useKeyLabels()('toggleSidebar');
  return (
    <div className="sidebar-toggle">
      <IconButton
        icon={PanelLeft}
        label={COMMANDS.toggleSidebar.title}
        hint={hint}
        {...flag(waitingElsewhere.use())}
        onClick={() => runCommand('toggleSidebar')}
      />
    </div>
  );
}
