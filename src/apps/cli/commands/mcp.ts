import fs from 'node:fs';
import path from 'node:path';
import { findProfile } from '../../../core/agents/profiles.ts';
import { RethreadError } from '../../../core/base/errors.ts';
import { threadServerConfig } from '../../../core/context/thread-server.ts';
import { History } from '../../../core/history/history.ts';
import { mending } from '../../../core/history/mending.ts';
import { tellRepair, withHistory } from '../open-history.ts';
import { print, printJson, tell } from '../output.ts';

interface McpOptions {
  readonly allProjects?: boolean;
  readonly project?: string;
  readonly printConfig?: string;
  readonly json?: boolean;
}

function printConfig(name: string, { allProjects, project, json }: McpOptions): Promise<void> {
  return withHistory({ refresh: false }, (history) => {
    const flags = [
      ...(allProjects ? ['--all-projects'] : []),
      ...(project ? ['--project', path.resolve(project)] : []),
    ];
    const settings = threadServerConfig(findProfile(history, name), history.env, flags);
    if (json) return printJson(settings);
    tell(`Add this to ${settings.file}:`);
    print(settings.config);
  });
}

/** Serves until standard input ends. Standard output carries nothing but the protocol. */
export async function mcp(options: McpOptions): Promise<void> {
  const folder = path.resolve(options.project ?? '.');
  if (!fs.existsSync(folder)) throw new RethreadError('not-found', `There is no folder ${folder}.`);
  if (options.printConfig !== undefined) return printConfig(options.printConfig, options);
  const { serveStdio } = await import('@modelcontextprotocol/server/stdio');
  const { createThreadServer } = await import('../../mcp/server.ts');
  const history = await mending(() => new History(process.env), { onRepair: tellRepair });
  process.once('exit', () => history.close());
  if (process.stdin.isTTY)
    tell('Waiting for an MCP client. To set an agent up: rethread mcp --print-config AGENT');
  serveStdio(() => createThreadServer({ history, folder, allProjects: options.allProjects ?? false }));
}
