import path from 'node:path';
import type { Agent } from '../agent.ts';
import { database, gooseFolder, logs } from './stores.ts';

export const goose: Agent = {
  name: 'goose',
  label: 'Goose',
  manual: {
    stores: '`~/.local/share/goose/sessions`; on Windows `APP/Block/goose/data/sessions`',
    limits: 'Cannot resume a session that is only in an old log file.',
    checkedAgainst: "Its maker's source, and another reader's made-up sessions",
  },
  programs: ['goose'],
  install: 'brew install block-goose-cli',
  acp: { args: ['acp'], signIn: 'goose configure' },
  storeVariables: ['GOOSE_PATH_ROOT', 'XDG_DATA_HOME'],
  homeEnv: (home) => ({ GOOSE_PATH_ROOT: path.resolve(home) }),
  mcp: {
    file: (env, home) => path.join(gooseFolder('config', env, home), 'config.yaml'),
    config: ({ name, command, args, env }) =>
      [
        'extensions:',
        `  ${name}:`,
        ...Object.entries({ enabled: true, type: 'stdio', name, cmd: command, args, envs: env }).map(
          ([key, value]) => `    ${key}: ${JSON.stringify(value)}`,
        ),
      ].join('\n'),
  },
  binding: {},
  formats: [database, logs],
  resume: ({ id, format }) =>
    format === database.name
      ? ['session', '--resume', '--session-id', id]
      : { refused: 'Goose resumes only what is in its database, and this session is only in a log file.' },
};
