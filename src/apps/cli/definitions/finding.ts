import { type Command, Option } from 'commander';
import { FILTERS_HELP, readingCommand, REF_HELP, wholeNumber, withFilters } from './options.ts';

const QUERY_HELP = `
Words may stand in different messages, and the last one matches as a prefix.
  "a phrase"   -word        agent:codex   dir:shop   branch:main   file:cart.ts
  in:prompts   in:tools     is:favorite   is:scripted              -agent:codex
  after:2026-02-10   before:yesterday   after:7d   is:waiting   is:running   is:failed
  edited:cart.ts   commit:1a2b3c4   blame:src/cart.ts:40
Any other punctuation is text. Put -- before a query that starts with one of the options above.`;

export function addFindingCommands(program: Command): void {
  withFilters(readingCommand(program, 'list', 'list sessions: those waiting for you, then the latest'))
    .argument('[filters...]', FILTERS_HELP)
    .option('--all', 'no limit, with subagents and archived sessions')
    .option('--limit <n>', 'at most this many (default: 50)', wholeNumber)
    .action(async (words, options) => (await import('../commands/list.ts')).list(words, options));

  readingCommand(program, 'search', 'search titles, conversation, tool output and reasoning')
    .argument('<query...>')
    .option('--limit <n>', 'at most this many (default: 20)', wholeNumber)
    .option('--here', 'only this worktree')
    // A pasted --flag, or a -word, is part of the query.
    .allowUnknownOption()
    .helpOption('--help', 'show this help')
    .addHelpText('after', QUERY_HELP)
    .action(async (words, options) => (await import('../commands/search.ts')).search(words, options));

  readingCommand(program, 'show', 'read a session')
    .argument('<ref>', REF_HELP)
    .option('--outline', 'each prompt with its outcome, files, commits and failures')
    .addOption(new Option('--prompts', 'only what was typed').conflicts('outline'))
    .option('--no-tools', 'without tool calls and their output')
    .option('--no-reasoning', 'without reasoning')
    .option('--tail <n>', 'only the last n messages, or prompts of an outline', wholeNumber)
    .option('--at <message>', 'start at this message: its number or id')
    .option('--to <message>', 'end with this one')
    .option('--full', 'all of tool output, reasoning and context')
    .option('--ids', 'with the id of each message')
    .option('--branches', 'with abandoned branches, labelled')
    .option('--revision <n>', 'as it was before the agent rewrote it', wholeNumber)
    .action(async (ref, options) => (await import('../commands/show.ts')).show(ref, options));
}

export function addRefreshCommand(program: Command): void {
  program
    .command('refresh')
    .description('index and keep everything new, and wait until that is done')
    .option('--rebuild', 'build the index anew from the stores and the originals')
    .option('--json', 'print JSON')
    .addOption(new Option('--background').hideHelp())
    .action(async (options) => (await import('../commands/refresh.ts')).refresh(options));
}
