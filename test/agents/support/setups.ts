import type { ToolCall } from './model.ts';

interface Place {
  /** The scripted model's address. */
  url: string;
  /** The folder that the agent is to trust. */
  project: string;
}

/** How to run one real agent against the scripted model, with no sign-in, update or first-run question. */
export interface Setup {
  /** Rethread's name for it. */
  agent: string;
  /** Commands by name, as paths in the installed folder. The first is the agent; the second its ACP adapter or its runtime. */
  programs: Record<string, string>;
  env?(place: Place): Record<string, string>;
  /** By path in the home folder. */
  files?(place: Place): Record<string, string | object>;
  /** The arguments that answer one prompt in a new session, with tools allowed. */
  headless(prompt: string): string[];
  /** The tool call that runs a shell command. */
  shell(command: string): ToolCall;
  /** On screen once its own interface takes input. Absent if that needs a sign-in. */
  ready?: RegExp;
}

const shellTool = (name: string) => (command: string) => ({
  name,
  input: { command, description: 'Run a command' },
});

const claude: Setup = {
  agent: 'claude',
  programs: {
    claude: 'node_modules/@anthropic-ai/claude-code/bin/claude.exe',
    'claude-agent-acp': 'node_modules/@agentclientprotocol/claude-agent-acp/dist/index.js',
  },
  env: ({ url }) => ({
    ANTHROPIC_BASE_URL: url,
    ANTHROPIC_AUTH_TOKEN: 'dummy',
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  }),
  files: ({ project }) => ({
    '.claude.json': {
      hasCompletedOnboarding: true,
      theme: 'dark',
      projects: { [project]: { hasTrustDialogAccepted: true } },
    },
  }),
  headless: (prompt) => ['-p', prompt, '--allowedTools', 'Bash'],
  shell: shellTool('Bash'),
  ready: /for shortcuts|shift\+tab to cycle/,
};

const codex: Setup = {
  agent: 'codex',
  programs: {
    codex: 'node_modules/@openai/codex/bin/codex.js',
    'codex-acp': 'node_modules/@agentclientprotocol/codex-acp/dist/index.js',
  },
  env: () => ({ SCRIPTED_KEY: 'dummy' }),
  // Later models call tools through JavaScript, which the scripted model cannot answer in.
  files: ({ url, project }) => ({
    '.codex/config.toml': `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

[notice.model_migrations]
"gpt-5.5" = "gpt-6-sol"

[model_providers.scripted]
name = "scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_KEY"

[projects."${project}"]
trust_level = "trusted"
`,
  }),
  headless: (prompt) => ['exec', '--skip-git-repo-check', prompt],
  shell: (cmd) => ({ name: 'exec_command', input: { cmd } }),
  ready: /gpt-5\.5.* · /i,
};

const gemini: Setup = {
  agent: 'gemini',
  programs: { gemini: 'node_modules/@google/gemini-cli/bundle/gemini.js' },
  env: ({ url }) => ({
    GEMINI_API_KEY: 'dummy',
    GOOGLE_GEMINI_BASE_URL: url,
    GEMINI_MODEL: 'gemini-2.5-flash',
  }),
  files: ({ project }) => ({
    '.gemini/settings.json': {
      security: { auth: { selectedType: 'gemini-api-key' } },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
    },
    '.gemini/trustedFolders.json': { [project]: 'TRUST_FOLDER' },
  }),
  headless: (prompt) => ['--yolo', '-p', prompt],
  shell: shellTool('run_shell_command'),
  ready: /Type your message/,
};

const opencode: Setup = {
  agent: 'opencode',
  programs: { opencode: 'node_modules/opencode-ai/bin/opencode.exe' },
  env: () => ({
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  }),
  files: ({ url }) => ({
    '.config/opencode/opencode.json': {
      model: 'scripted/demo',
      small_model: 'scripted/demo',
      provider: {
        scripted: {
          npm: '@ai-sdk/openai-compatible',
          options: { baseURL: `${url}/v1`, apiKey: 'dummy' },
          models: {
            demo: {
              reasoning: true,
              modalities: { input: ['text', 'image'], output: ['text'] },
              limit: { context: 200_000, output: 8000 },
            },
          },
        },
      },
    },
  }),
  // It would put quotes around an argument that has spaces, and send them to the model.
  headless: (prompt) => ['run', ...prompt.split(' ')],
  shell: shellTool('bash'),
  ready: /demo scripted/,
};

const opencode2: Setup = {
  ...opencode,
  programs: { opencode: 'node_modules/@opencode/cli/bin/opencode.exe' },
  shell: shellTool('shell'),
};

const copilot: Setup = {
  agent: 'copilot',
  programs: { copilot: 'node_modules/@github/copilot/npm-loader.js' },
  env: ({ url }) => ({
    COPILOT_OFFLINE: 'true',
    COPILOT_AUTO_UPDATE: 'false',
    COPILOT_PROVIDER_BASE_URL: `${url}/v1`,
    COPILOT_PROVIDER_API_KEY: 'dummy',
    COPILOT_MODEL: 'demo',
  }),
  files: ({ project }) => ({ '.copilot/config.json': { trustedFolders: [project] } }),
  headless: (prompt) => ['--allow-all-tools', '-p', prompt],
  shell: shellTool('bash'),
  ready: /\/ commands/,
};

const pi: Setup = {
  agent: 'pi',
  programs: {
    pi: 'node_modules/@earendil-works/pi-coding-agent/dist/bundle/cli.js',
    'pi-acp': 'node_modules/pi-acp/dist/index.js',
  },
  env: () => ({ PI_OFFLINE: '1' }),
  files: ({ url }) => ({
    '.pi/agent/settings.json': { defaultProvider: 'scripted', defaultModel: 'demo' },
    '.pi/agent/models.json': {
      providers: {
        scripted: {
          baseUrl: `${url}/v1`,
          api: 'openai-completions',
          apiKey: 'dummy',
          models: [{ id: 'demo', reasoning: true }],
        },
      },
    },
  }),
  headless: (prompt) => ['-p', prompt],
  shell: (command) => ({ name: 'bash', input: { command } }),
  ready: /demo • /,
};

const qwen: Setup = {
  agent: 'qwen',
  programs: { qwen: 'node_modules/@qwen-code/qwen-code/cli-entry.js' },
  env: ({ url }) => ({ OPENAI_BASE_URL: `${url}/v1`, OPENAI_API_KEY: 'dummy', OPENAI_MODEL: 'demo' }),
  files: () => ({
    '.qwen/settings.json': {
      security: { auth: { selectedType: 'openai' } },
      general: { enableAutoUpdate: false },
      privacy: { usageStatisticsEnabled: false },
    },
  }),
  headless: (prompt) => ['--yolo', '-p', prompt],
  shell: shellTool('run_shell_command'),
  ready: /Type your message/,
};

const grok: Setup = {
  agent: 'grok',
  programs: { grok: 'node_modules/@xai-official/grok/bin/grok' },
  files: ({ url }) => ({
    '.grok/config.toml': `[cli]
auto_update = false

[models]
default = "demo"

[model.demo]
model = "demo"
base_url = "${url}/v1"
api_key = "dummy"
context_window = 200000
`,
  }),
  headless: (prompt) => ['--always-approve', '-p', prompt],
  shell: shellTool('run_terminal_command'),
  ready: /─ demo ─/,
};

const hermes: Setup = {
  agent: 'hermes',
  programs: { hermes: 'python/bin/hermes' },
  files: ({ url }) => ({
    '.hermes/config.yaml': `model:
  provider: custom
  default: demo
  base_url: ${url}/v1
  api_key: dummy
  context_length: 200000
`,
  }),
  headless: (prompt) => ['chat', '--yolo', '--quiet', '--query', prompt],
  shell: (command) => ({ name: 'terminal', input: { command } }),
  ready: /❯/,
};

const cline: Setup = {
  agent: 'cline',
  programs: { cline: 'node_modules/cline/bin/cline' },
  // Over ACP it takes only its own sign-in from the settings.
  env: () => ({
    CLINE_NO_AUTO_UPDATE: '1',
    CLINE_API_KEY: 'dummy',
    CLINE_PROVIDER: 'openai-compatible',
    CLINE_MODEL: 'demo',
  }),
  files: ({ url }) => ({
    '.cline/data/settings/providers.json': {
      version: 1,
      lastUsedProvider: 'openai-compatible',
      providers: {
        'openai-compatible': {
          settings: { provider: 'openai-compatible', apiKey: 'dummy', model: 'demo', baseUrl: `${url}/v1` },
          updatedAt: '2026-01-01T00:00:00.000Z',
          tokenSource: 'manual',
        },
      },
    },
  }),
  // In its default mode for one prompt, it asks again until the model calls a tool that ends the run.
  headless: (prompt) => ['--act', '--auto-approve', 'true', prompt],
  shell: (command) => ({ name: 'run_commands', input: { commands: [command] } }),
  ready: /Plan.*Act/,
};

const kilo: Setup = {
  ...opencode,
  agent: 'kilo',
  programs: { kilo: 'node_modules/@kilocode/cli-linux-x64/bin/kilo' },
  env: (place) =>
    Object.fromEntries(
      Object.entries(opencode.env(place)).map(([name, value]) => [name.replace('OPENCODE', 'KILO'), value]),
    ),
  files: (place) => ({
    '.config/kilo/kilo.json': {
      ...(Object.values(opencode.files(place))[0] as object),
      permission: 'allow',
      // It asks about snapshots where the first is slow.
      snapshot: false,
    },
  }),
};

const kimi: Setup = {
  agent: 'kimi',
  programs: { kimi: 'node_modules/@moonshot-ai/kimi-code/dist/main.mjs' },
  env: ({ url }) => ({
    KIMI_MODEL_NAME: 'demo',
    KIMI_MODEL_PROVIDER_TYPE: 'openai',
    KIMI_MODEL_BASE_URL: `${url}/v1`,
    KIMI_MODEL_API_KEY: 'dummy',
    KIMI_CODE_TRUST_WORKSPACE: '1',
    KIMI_CODE_NO_AUTO_UPDATE: '1',
  }),
  headless: (prompt) => ['-p', prompt],
  shell: shellTool('Bash'),
  ready: /context: /,
};

const droid: Setup = {
  agent: 'droid',
  programs: { droid: 'node_modules/@factory/cli-linux-x64/bin/droid' },
  files: ({ url }) => ({
    '.factory/settings.json': {
      sessionDefaultSettings: { model: 'custom:demo-0' },
      customModels: [
        {
          id: 'custom:demo-0',
          model: 'demo',
          displayName: 'demo',
          provider: 'generic-chat-completion-api',
          baseUrl: `${url}/v1`,
          apiKey: 'dummy',
        },
      ],
    },
  }),
  headless: (prompt) => ['exec', '--skip-permissions-unsafe', '--model', 'custom:demo-0', prompt],
  shell: (command) => ({ name: 'Execute', input: { command, summary: 'Run a command' } }),
};

const omp: Setup = {
  agent: 'omp',
  programs: {
    omp: 'node_modules/@oh-my-pi/pi-coding-agent/dist/cli.js',
    bun: 'node_modules/bun/bin/bun.exe',
  },
  // JSON is YAML too.
  files: (place) => ({
    '.omp/agent/config.yml': {
      modelRoles: { default: 'scripted/demo' },
      startup: { quiet: true, setupWizard: false },
    },
    '.omp/agent/models.yml': pi.files(place)['.pi/agent/models.json'],
  }),
  headless: (prompt) => ['-p', prompt],
  shell: (command) => pi.shell(command),
  ready: /π > .*demo/,
};

export const SETUPS = {
  claude,
  codex,
  gemini,
  opencode,
  opencode2,
  copilot,
  pi,
  qwen,
  grok,
  hermes,
  kilo,
  kimi,
  droid,
  omp,
  cline,
};

export type SetupName = keyof typeof SETUPS;
