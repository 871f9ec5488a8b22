// The commands and their options. A command's code loads only when it runs.
import { type Command, Option } from 'commander';
import { addBlameCommand } from './definitions/blame.ts';
import { addCompletionCommands } from './definitions/completion.ts';
import { addContinuityCommands } from './definitions/continuity.ts';
import { addFindingCommands, addRefreshCommand } from './definitions/finding.ts';
import { dataCommand, readingCommand } from './definitions/options.ts';
import { addOrganiseCommands, addTransferCommands } from './definitions/organise.ts';
import { addProjectCommands } from './definitions/project.ts';
import { addReviewCommands } from './definitions/review.ts';
import { addServerCommands } from './definitions/server.ts';
import { addSyncCommands } from './definitions/sync.ts';
import { emptyProgram } from './run.ts';

function addUpkeepCommands(program: Command): void {
  addRefreshCommand(program);

  program
    .command('demo')
    .description('try Rethread on made-up sessions, in a home that is thrown away')
    .option('--ui', 'in the browser, with a scripted agent to chat with')
    .option('--no-open', 'with --ui: only print the link')
    .option('--json', 'print the sessions, or the link, as JSON')
    .action(async (options) => (await import('./commands/demo.ts')).demo(options));

  readingCommand(program, 'stats', 'add up sessions, tokens, disk and cost')
    .option('--after <date>', 'from this day on: 2026-02-10, yesterday, 7d, 2w, 3m or 1y')
    .option('--before <date>', 'up to this day, without it')
    .option('--here', 'only this worktree')
    .addOption(
      new Option('--by <what>', 'one table, in full').choices([
        'day',
        'week',
        'month',
        'agent',
        'model',
        'project',
        'session',
      ]),
    )
    .option('--all', 'every model, project and day (default: 10, 10 and 14; JSON has all)')
    .action(async (options) => (await import('./commands/stats.ts')).stats(options));

  dataCommand(program, 'forget', 'stop looking for a store that is gone for good; its sessions stay')
    .argument('<folder>', 'as "rethread doctor" names it')
    .action(async (folder, options) => (await import('./commands/move.ts')).forget(folder, options));

  readingCommand(program, 'doctor', 'say what was found where, what is installed and what is damaged')
    .option('--verify', 'check the databases and every kept original, and repair what is damaged')
    .action(async (options) => (await import('./commands/doctor.ts')).doctor(options));
}

export function createProgram(): Command {
  const program = emptyProgram()
    .configureHelp({ subcommandTerm: (command) => command.name() })
    .addHelpText('after', '\n"rethread COMMAND --help" says more. New here? Try "rethread demo".');
  addFindingCommands(program.commandsGroup('Find:'));
  addReviewCommands(program);
  addBlameCommand(program);
  addContinuityCommands(program.commandsGroup('Carry on:'));
  addOrganiseCommands(program.commandsGroup('Organise:'));
  addTransferCommands(program);
  addSyncCommands(program);
  addServerCommands(program.commandsGroup('Workbench and background:'));
  addProjectCommands(program.commandsGroup('Context for agents:'));
  addUpkeepCommands(program.commandsGroup('Other:'));
  addCompletionCommands(program);
  program.helpCommand(true);
  return program;
}
