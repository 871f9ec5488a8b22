import { type Command, Option } from 'commander';
import { FILTERS_HELP, readingCommand, withFilters } from './options.ts';

const PERIOD_HELP = `
The period is a day (yesterday, monday, 2026-02-10), a month (2026-02), or a length of time up to now (2h, 7d).
Without one, and without --after or --before, it is yesterday and today.`;

export function addReviewCommands(program: Command): void {
  withFilters(readingCommand(program, 'log', 'what was asked, edited and committed, by day and project'))
    .usage('[options] [period] [filters...]')
    .argument('[filters...]', FILTERS_HELP)
    .addOption(new Option('--markdown', 'print Markdown').conflicts('json'))
    .addHelpText('after', PERIOD_HELP)
    .action(async (words, options) => (await import('../commands/log.ts')).log(words, options));

  withFilters(
    readingCommand(program, 'secrets', "list the sessions and agents' files that hold a key or a password"),
  )
    .argument('[filters...]', FILTERS_HELP)
    .action(async (words, options) => (await import('../commands/secrets.ts')).secrets(words, options));
}
