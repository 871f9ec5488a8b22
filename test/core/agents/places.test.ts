import path from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { findAgent } from '../../../src/core/agents/agents.ts';
import { conversations } from '../../../src/core/agents/kiro/database.ts';
import { threadServerConfig } from '../../../src/core/context/thread-server.ts';
import { cleanEnv, cliIn } from '../../support/cli.ts';
import { SETTINGS } from '../../support/history.ts';
import { scratchHome } from '../../support/scratch.ts';
import { piStore } from '../../support/stores/pi.ts';
import { qwenStore } from '../../support/stores/qwen.ts';

test.each([
  ['QWEN_HOME', '.qwen', qwenStore],
  ['PI_CODING_AGENT_DIR', '.pi/agent', piStore],
])('a relative %s starts from the current folder', (variable, usual, build) => {
  const store = build(1, ['hello', 'hi']);
  const home = scratchHome({ [store.file.replace(usual, 'work/state')]: store.rows });
  const { json } = cliIn(home, { [variable]: 'state' }, path.join(home, 'work'));
  expect(json('list').sessions).toMatchObject([{ id: store.id }]);
});

test.each([
  ['linux', '/data/kiro-cli'],
  ['darwin', '/home/dev/Library/Application Support/kiro-cli'],
] as const)("with XDG_DATA_HOME set on %s, Kiro's database is in %s", (system, folder) => {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue(system);
  onTestFinished(() => platform.mockRestore());
  expect(conversations.root({ XDG_DATA_HOME: '/data' }, '/home/dev')).toBe(folder);
});

test.each([
  ['claude', 'CLAUDE_CONFIG_DIR', '~/.claude.json', '.claude.json'],
  ['codex', 'CODEX_HOME', '~/.codex/config.toml', 'config.toml'],
  ['gemini', 'GEMINI_CLI_HOME', '~/.gemini/settings.json', '.gemini/settings.json'],
  ['opencode', 'XDG_CONFIG_HOME', '~/.config/opencode/opencode.json', 'opencode/opencode.json'],
  ['copilot', 'COPILOT_HOME', '~/.copilot/mcp-config.json', 'mcp-config.json'],
  ['pi', 'PI_CODING_AGENT_DIR', '~/.pi/agent/mcp.json', 'mcp.json'],
  ['qwen', 'QWEN_HOME', '~/.qwen/settings.json', 'settings.json'],
  ['grok', 'GROK_HOME', '~/.grok/config.toml', 'config.toml'],
  ['hermes', 'HERMES_HOME', '~/.hermes/config.yaml', 'config.yaml'],
  ['kilo', 'XDG_CONFIG_HOME', '~/.config/kilo/kilo.json', 'kilo/kilo.json'],
  ['kimi', 'KIMI_CODE_HOME', '~/.kimi-code/mcp.json', 'mcp.json'],
  ['droid', 'FACTORY_HOME_OVERRIDE', '~/.factory/mcp.json', '.factory/mcp.json'],
  ['omp', 'PI_CODING_AGENT_DIR', '~/.omp/agent/mcp.json', 'mcp.json'],
  ['kiro', 'KIRO_HOME', '~/.kiro/settings/mcp.json', 'settings/mcp.json'],
])('the MCP settings of %s move with %s', (name, variable, usual, moved) => {
  const home = scratchHome();
  const fileWith = (env) =>
    threadServerConfig({ name, agent: findAgent(name), args: [], env }, cleanEnv(home), []).file;
  expect([fileWith({}), fileWith({ [variable]: `${home}/moved` })]).toEqual([usual, `~/moved/${moved}`]);
});

test("--print-config names the settings of a profile, and of Hermes's active one", () => {
  const { json } = cliIn(
    scratchHome({
      [SETTINGS]: { agents: { work: { base: 'codex', home: '~/work' } } },
      '.hermes/active_profile': 'coder\n',
    }),
  );
  expect(['work', 'hermes'].map((name) => json('mcp', '--print-config', name).file)).toEqual([
    '~/work/config.toml',
    '~/.hermes/profiles/coder/config.yaml',
  ]);
});
