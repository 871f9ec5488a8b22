import type { Command } from 'commander';
import { dataCommand, readingCommand, REF_HELP } from './options.ts';

export function addServerCommands(program: Command): void {
  program
    .command('ui')
    .description('open the workbench in the browser, starting the background server if needed')
    .option('--no-open', 'only print the link, which works once')
    .option('--json', 'print JSON')
    .action(async (options) => (await import('../commands/server.ts')).ui(options));

  program
    .command('chat')
    .description('chat with an agent in this terminal; the browser can pick it up')
    .argument('[ref]', REF_HELP)
    .option('--agent <agent>', 'this agent or profile')
    .option('--read-only', 'a Chat: the agent can read, but cannot edit or run anything')
    .action(async (ref, options) => (await import('../commands/chat.ts')).chat(ref, options));

  readingCommand(
    program,
    'status',
    'say what is waiting for you, running or failed, and whether the server runs',
  ).action(async (options) => (await import('../commands/server.ts')).status(options));

  program
    .command('tab')
    .description('act on the workbench tab that this is run in')
    .command('title')
    .description('name this tab; an empty title gives it back its own')
    .argument('<title...>')
    .action(async (words) => (await import('../commands/server.ts')).titleTab(words));

  const service = program
    .command('service')
    .description('keep originals every hour, even while Rethread is never opened');
  dataCommand(service, 'install', 'set up a systemd user timer or a launchd agent').action(async (options) =>
    (await import('../commands/service.ts')).install(options),
  );
  dataCommand(service, 'uninstall', 'remove it; what has been kept stays').action(async (options) =>
    (await import('../commands/service.ts')).uninstall(options),
  );

  dataCommand(program, 'stop', 'end the background server and the agents that it started').action(
    async (options) => (await import('../commands/server.ts')).stop(options),
  );
}
