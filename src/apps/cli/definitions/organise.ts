import { type Command, Option } from 'commander';
import { dataCommand, readingCommand, REF_HELP } from './options.ts';

const marks = () => import('../commands/marks.ts');
const removal = () => import('../commands/delete.ts');

const confirmed = (command: Command) =>
  command
    .option('-y, --yes', 'do not ask')
    .option('--last-copies', 'in bulk, also delete what exists nowhere else')
    .option('--dry-run', 'only say what would go');

export function addTransferCommands(program: Command): void {
  readingCommand(program, 'export', 'write a session as JSON, Markdown or one HTML page, with secrets masked')
    .argument('[ref]', REF_HELP)
    .addOption(
      new Option('--format <format>', "default: by the file's extension, else json").choices([
        'json',
        'md',
        'html',
      ]),
    )
    .option('--full', 'with the originals and marks, not masked: it resumes on another machine')
    .option('--all', 'every session; with --full, a backup')
    .option('--from <message>', 'start at this message: its number or id')
    .option('--to <message>', 'end with this one')
    .option('--no-tools', 'without tool calls and their output')
    .option('--no-reasoning', 'without reasoning')
    .option('--subagents', "with the subagents' messages (default: only in JSON)")
    .option('--no-subagents', 'without them')
    .option('-o, --output <file>', 'in place of standard output')
    .option('--force', 'replace a backup even if it has sessions that this export lacks')
    .action(async (ref, options) => (await import('../commands/export.ts')).exportCommand(ref, options));

  dataCommand(program, 'import', 'add the sessions of a JSON export, or restore a backup')
    .argument('<file>', '"-" reads standard input')
    .action(async (file, options) => (await import('../commands/import.ts')).importCommand(file, options));
}

export function addOrganiseCommands(program: Command): void {
  readingCommand(program, 'rename', 'give a session a title of your own')
    .argument('<ref>', REF_HELP)
    .argument('<title...>', '"" brings back the original')
    .action(async (ref, words, options) => (await marks()).rename(ref, words.join(' '), options));

  for (const [name, mark, value, description] of [
    ['favorite', 'favorite', true, 'list a session apart, and always keep it'],
    ['unfavorite', 'favorite', false, 'make a favorite an ordinary session again'],
    ['archive', 'archived', true, 'leave a session out of the list; search still finds it'],
    ['unarchive', 'archived', false, 'list an archived session again'],
  ] as const) {
    readingCommand(program, name, description)
      .argument('<ref>', REF_HELP)
      .action(async (ref, options) => (await marks()).setMark(ref, mark, value, options));
  }

  confirmed(readingCommand(program, 'delete', "purge sessions from Rethread; the agent's own copy stays"))
    .argument('[ref...]', REF_HELP)
    .option('--query <query>', 'those with every word as typed, but favorites')
    .addOption(new Option('--recent', 'all but favorites and archived sessions').conflicts('query'))
    .option('--here', 'with --query or --recent: only this worktree')
    .action(async (refs, options) => (await removal()).remove(refs, options));

  readingCommand(program, 'move', 'say that a folder has moved: its sessions, notes and tabs follow')
    .argument('<old>', 'where it was; it need not exist')
    .argument('<new>', 'where it is now')
    .option('--dry-run', 'only say which sessions would follow')
    .action(async (from, to, options) => (await import('../commands/move.ts')).move(from, to, options));

  readingCommand(program, 're-add', 'bring back a deleted or evicted session')
    .argument('[ref]', 'without one, list them')
    .action(async (ref, options) => (await removal()).readd(ref, options));

  confirmed(
    readingCommand(program, 'prune', 'delete what is beyond session.maxSessions or in an excluded folder'),
  ).action(async (options) => (await removal()).prune(options));
}
