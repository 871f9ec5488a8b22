import path from 'node:path';
import type { Env } from '../../base/places.ts';
import type { Agent, StoreFormat } from '../agent.ts';
import { addArguments, mcpServersOf } from '../toolkit/mcp.ts';
import { putBackInPlace } from '../toolkit/writing.ts';
import { reader } from './reader.ts';

/** Early releases had no folder for each project. */
const SESSION_LOG = /([^/]+)\.jsonl$/;

const factoryFolder = (env: Env, home: string) => path.join(env.FACTORY_HOME_OVERRIDE || home, '.factory');

const sessions: StoreFormat = {
  name: 'sessions',
  root: (env, home) => path.join(factoryFolder(env, home), 'sessions'),
  discover: (scan) =>
    scan.walk('', 1).flatMap((file) => {
      const id = SESSION_LOG.exec(file)?.[1];
      return id ? [scan.source(file, id, [file, file.replace(/jsonl$/, 'settings.json')])] : [];
    }),
  open: (scan, { paths: [log = '', settings = ''] }) => ({
    logs: [{ path: log }, ...(scan.stat(settings) ? [{ path: settings, shape: 'document' as const }] : [])],
  }),
  reader,
};

export const droid: Agent = {
  name: 'droid',
  label: 'Factory Droid',
  manual: {
    stores: '`~/.factory/sessions`',
    limits: 'Tokens are one total, counted for the last model.',
    packages: ['droid'],
    checkedAgainst: 'Only headless, and not resumed: that needs a sign-in',
  },
  programs: ['droid'],
  install: 'npm install -g droid',
  acp: { args: ['exec', '--output-format', 'acp'], signIn: 'droid' },
  storeVariables: ['FACTORY_HOME_OVERRIDE'],
  // Droid adds `.factory` to the path, so the folder may be given with or without it.
  homeEnv: (home) => ({
    FACTORY_HOME_OVERRIDE: path.resolve(home, path.basename(home) === '.factory' ? '..' : ''),
  }),
  mcp: {
    file: (env, home) => path.join(factoryFolder(env, home), 'mcp.json'),
    config: (server) => JSON.stringify(mcpServersOf(server, { type: 'stdio' }), null, 2),
    add: (server) => addArguments(server),
  },
  formats: [sessions],
  resume: ({ id }) => ['--resume', id],
  continuation: {
    options: { oneOff: '', switches: '--disable-builtin-skills --last --use-spec' },
    instruct: (text, { args, save }) =>
      args.some((arg) => arg.startsWith('--append-system-prompt'))
        ? {}
        : { args: ['--append-system-prompt-file', save('notes.md', text)] },
    fork: ({ id }) => ({ args: ['--fork', id] }),
    start: (prompt, files) => ({ args: [prompt(files)] }),
    putBack: putBackInPlace(/^(?:[^/]+\/)?[^/]+\.(?:jsonl|settings\.json)$/),
  },
};
