import type { Command } from 'commander';
import { readingCommand } from './options.ts';

const BLAME_HELP = `
It goes by the edits and commands that sessions recorded, and says "unknown" sooner than guess.
  rethread blame src/cart.ts:40      rethread blame src/cart.ts:40-60      rethread blame --commit HEAD`;

export function addBlameCommand(program: Command): void {
  readingCommand(
    program,
    'blame',
    'say which session wrote a line, a file or a commit, and what it was asked',
  )
    .argument('[file]', 'FILE, FILE:LINE or FILE:LINE-LINE')
    .option('--commit <commit>', 'a hash, or any other name that git knows')
    .option('--no-open', 'do not offer to open the session')
    .addHelpText('after', BLAME_HELP)
    .action(async (file, options) => (await import('../commands/blame.ts')).blame(file, options));
}
