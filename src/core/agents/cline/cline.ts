import path from 'node:path';
import type { Agent } from '../agent.ts';
import { editorHolding } from '../toolkit/app-folders.ts';
import { mcpServersJson } from '../toolkit/mcp.ts';
import { dataFolder, sessions } from './sessions.ts';
import { tasksOf } from './tasks.ts';

const tasks = tasksOf({ lineage: 'cline', ids: ['saoudrizwan.claude-dev'], terminalFolder: dataFolder });

export const cline: Agent = {
  name: 'cline',
  label: 'Cline',
  manual: {
    stores:
      '`~/.cline/data/sessions`; old tasks in `~/.cline/data/tasks` and `APP/Code/User/globalStorage/saoudrizwan.claude-dev`',
    limits:
      'Cannot resume an old task. One that has lost its `api_conversation_history.json` shows no tool calls.',
    packages: ['cline'],
    checkedAgainst:
      "Old tasks: its maker's source, and 4 published tasks, each with only one of its two files",
  },
  programs: ['cline'],
  install: 'npm install -g cline',
  acp: { args: ['--acp'], signIn: 'cline auth' },
  storeVariables: ['CLINE_DIR', 'CLINE_DATA_DIR', 'CLINE_SESSION_DATA_DIR'],
  homeEnv: (home) => ({ CLINE_DIR: path.resolve(home) }),
  mcp: {
    file: (env, home) =>
      env.CLINE_MCP_SETTINGS_PATH || path.join(dataFolder(env, home), 'settings', 'cline_mcp_settings.json'),
    config: mcpServersJson,
  },
  binding: {},
  formats: [sessions, tasks],
  resume: ({ id, format }) =>
    format === sessions.name
      ? ['--id', id]
      : { refused: "This is a task in Cline's old form, which only its extension opens." },
  editor: editorHolding,
  continuation: {
    options: {
      oneOff: '--json -z --zen -t --timeout',
      switches: '-p --plan -i --tui -v --verbose -y --yolo --worktree',
    },
    start: (prompt, files) => ({ args: ['--tui', prompt(files)] }),
  },
};
