// The commands and their options. A command's code loads only when it runs.
import { Command, Option } from 'commander';
import { VERSION } from '../../core/base/build.ts';
import { addCompletionCommands } from './completion-commands.ts';
import { addContinuityCommands } from './continuity-commands.ts';
import { readingCommand, REF_HELP, wholeNumber } from './options.ts';
import { addOrganiseCommands, addTransferCommands } from './organise-commands.ts';
import { addProjectCommands } from './project-commands.ts';
import { addServerCommands } from './server-commands.ts';

const QUERY_HELP = `
Words may stand in different messages, and the last one matches as a prefix.
  "a phrase"   -word        agent:codex   dir:shop   branch:main   file:cart.ts
  in:prompts   in:tools     is:favorite   is:scripted              -agent:codex
  after:2026-02-10   before:yesterday   after:7d
Any other punctuation is text. Put -- before a query that starts with one of the options above.`;

function addFindingCommands(program: Command): void {
  readingCommand(program, 'list', 'list sessions, latest activity first')
    .option('--all', 'no limit, with subagents and archived sessions')
    .option('--limit <n>', 'at most this many (default: 50)', wholeNumber)
    .option('--here', 'only this worktree')
    .action(async (options) => (await import('./commands/list.ts')).list(options));

  readingCommand(program, 'search', 'search titles, conversation, tool output and reasoning')
    .argument('<query...>')
    .option('--limit <n>', 'at most this many (default: 20)', wholeNumber)
    .option('--here', 'only this worktree')
    // A pasted --flag, or a -word, is part of the query.
    .allowUnknownOption()
    .helpOption('--help', 'show this help')
    .addHelpText('after', QUERY_HELP)
    .action(async (words, options) => (await import('./commands/search.ts')).search(words, options));

  readingCommand(program, 'show', 'read a session')
    .argument('<ref>', REF_HELP)
    .option('--at <message>', 'start at this message')
    .option('--full', 'all of tool output, reasoning and context')
    .option('--ids', 'with the id of each message')
    .option('--branches', 'with abandoned branches, labelled')
    .option('--revision <n>', 'as it was before the agent rewrote it', wholeNumber)
    .action(async (ref, options) => (await import('./commands/show.ts')).show(ref, options));
}

function addUpkeepCommands(program: Command): void {
  program
    .command('refresh')
    .description('index and keep everything new, and wait until that is done')
    .option('--rebuild', 'build the index anew from the stores and the originals')
    .option('--json', 'print JSON')
    .addOption(new Option('--background').hideHelp())
    .action(async (options) => (await import('./commands/refresh.ts')).refresh(options));

  program
    .command('demo')
    .description('try Rethread on made-up sessions, in a home that is thrown away')
    .option('--ui', 'in the browser, with a scripted agent to chat with')
    .option('--no-open', 'with --ui: only print the link')
    .option('--json', 'print the sessions, or the link, as JSON')
    .action(async (options) => (await import('./commands/demo.ts')).demo(options));

  readingCommand(program, 'stats', 'count sessions, tokens and disk by agent, project and day')
    .option('--after <date>', 'from this day on: 2026-02-10, yesterday, 7d, 2w, 3m or 1y')
    .option('--here', 'only this worktree')
    .option('--all', 'every project and day (default: 10 and 14; JSON has all)')
    .action(async (options) => (await import('./commands/stats.ts')).stats(options));

  readingCommand(program, 'doctor', 'say what was found where, what is installed and what is damaged')
    .option('--verify', 'check every kept original, and copy damaged ones again')
    .action(async (options) => (await import('./commands/doctor.ts')).doctor(options));
}

export function createProgram(): Command {
  const program = new Command('rethread')
    .description('One history for every coding agent. Without a command, it opens the picker.')
    .version(VERSION)
    .enablePositionalOptions()
    .showHelpAfterError('Add --help for usage.')
    .exitOverride();
  addFindingCommands(program);
  addContinuityCommands(program);
  addOrganiseCommands(program);
  addTransferCommands(program);
  addServerCommands(program);
  addProjectCommands(program);
  addUpkeepCommands(program);
  addCompletionCommands(program);
  return program;
}
