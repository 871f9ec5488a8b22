import type { Command } from 'commander';
import { REF_HELP } from './options.ts';

export function addServerCommands(program: Command): void {
  program
    .command('ui')
    .description('open the workbench in the browser, starting the background server if needed')
    .option('--no-open', 'only print the link, which works once')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('./commands/server.ts')).ui(options));

  program
    .command('chat')
    .description('chat with an agent in this terminal; the browser can pick it up')
    .argument('[ref]', REF_HELP)
    .option('--agent <name>', 'this agent or profile')
    .action(async (ref, options) => (await import('./commands/chat.ts')).chat(ref, options));

  program
    .command('status')
    .description('say whether the background server runs, and what runs in it')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('./commands/server.ts')).status(options));

  program
    .command('stop')
    .description('end the background server and the agents that it started')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('./commands/server.ts')).stop(options));
}
