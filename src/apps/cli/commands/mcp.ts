import fs from 'node:fs';
import path from 'node:path';
import { findProfile } from '../../../core/agents/profiles.ts';
import { RethreadError } from '../../../core/base/errors.ts';
import { installTools } from '../../../core/context/install-tools.ts';
import { threadServerConfig } from '../../../core/context/thread-server.ts';
import { History } from '../../../core/history/history.ts';
import { repairing } from '../../../core/history/repairing.ts';
import { tellRepair, withHistory } from '../open-history.ts';
import { print, printJson, tell } from '../output.ts';

interface McpOptions {
  readonly allProjects?: boolean;
  readonly project?: string;
  readonly printConfig?: string;
  readonly json?: boolean;
}

const serverFlags = ({ allProjects, project }: McpOptions) => [
  ...(allProjects ? ['--all-projects'] : []),
  ...(project ? ['--project', path.resolve(project)] : []),
];

function printConfig(name: string, options: McpOptions): Promise<void> {
  return withHistory({ refresh: false }, (history) => {
    const { file, config } = threadServerConfig(
      findProfile(history, name),
      history.env,
      serverFlags(options),
    );
    if (options.json) return printJson({ file, config });
    tell(`Add this to ${file}:`);
    print(config);
  });
}

export function install(name: string, options: McpOptions): Promise<void> {
  return withHistory({ refresh: false }, async (history) => {
    const { outcome, label, file, config } = await installTools(history, name, serverFlags(options));
    if (outcome === 'manual') process.exitCode = 1;
    if (options.json) return printJson({ outcome, file, config });
    if (outcome === 'added')
      return tell(`${label} has the thread tools from its next start. They are in ${file}.`);
    if (outcome === 'already-there')
      return tell(`${label} already has a server called rethread, and it is left as it is.`);
    tell(`${label} has no command that adds a server. Add this to ${file}:`);
    print(config);
  });
}

/** Serves until standard input ends. Standard output carries nothing but the protocol. */
export async function mcp(options: McpOptions): Promise<void> {
  const folder = path.resolve(options.project ?? '.');
  if (!fs.existsSync(folder)) throw new RethreadError('not-found', `There is no folder ${folder}.`);
  if (options.printConfig !== undefined) return printConfig(options.printConfig, options);
  const { serveStdio } = await import('@modelcontextprotocol/server/stdio');
  const { createThreadServer } = await import('../../mcp/server.ts');
  const history = await repairing(() => new History(process.env), { onRepair: tellRepair });
  process.once('exit', () => history.close());
  if (process.stdin.isTTY) tell('Waiting for an MCP client. To set an agent up: rethread mcp install AGENT');
  serveStdio(() => createThreadServer({ history, folder, allProjects: options.allProjects ?? false }));
}
