import { type Command, Option } from 'commander';
import type { Intent } from '../../../core/continuity/plan.ts';
import { readingCommand, REF_HELP, wholeNumber } from './options.ts';

const planningCommand = (program: Command, action: Intent['action'], description: string) =>
  readingCommand(program, action, description)
    .option('--cwd <folder>', 'work in this folder, for one that was moved or deleted')
    .option('--make-worktree', 'if its git worktree was removed, first make that again from its branch')
    .option('--dry-run', 'only say what would happen')
    .action(async function () {
      await (await import('../commands/continuity.ts')).continueSession(action, this.args, this.opts());
    });

const launchingCommand = (program: Command, action: Intent['action'], description: string) =>
  planningCommand(program, action, description)
    .usage(`[options] ${action === 'resume' ? '[ref | words...]' : '<ref>'} [-- agent arguments...]`)
    .argument(
      '[ref]',
      action === 'resume' ? `${REF_HELP}, or words to search for; without one, the picker opens` : REF_HELP,
    )
    .argument('[agent arguments...]', 'passed on, and remembered but for a prompt; a bare -- forgets them')
    .option('--last', "this folder's latest session that is no headless run, in place of a ref")
    .option('--prompt <text>', 'send this as the agent starts')
    .option('--plain', "start the agent without the thread tools and the project's notes");

export function addContinuityCommands(program: Command): void {
  launchingCommand(program, 'resume', 'carry on with a session in its agent and folder')
    .option('--put-back', 'first put it back, or unarchive it, if the agent needs that')
    .option('--fresh', 'start an empty session if the agent cannot resume this one')
    .option('--editor', 'only open its folder, in the editor in which it was held')
    .option('--as-is', "open the agent's own file even if it was cut short");

  launchingCommand(program, 'fork', 'carry on in a new session, in the same agent or another')
    .option('--to <agent>', 'hand off to this agent or profile')
    .option(
      '--at <message>',
      'keep nothing after this message: its number, id or the start of that ("show --ids")',
    )
    .option('--worktree [name]', 'work in a new git worktree, which gets the uncommitted changes')
    .option('--budget <tokens>', 'for turns copied as text (default: 40000)', wholeNumber)
    .addOption(
      new Option(
        '--attach <messages>',
        'take along only these: none, last-2, last-10, all, or ids with commas',
      ).conflicts('budget'),
    )
    .addOption(
      new Option('--no-launch', 'make the session and print its ref').conflicts(['dryRun', 'prompt']),
    );

  planningCommand(program, 'put-back', "restore a deleted session to its agent's store")
    .argument('<ref>', REF_HELP)
    .option('--revision <number>', 'this state exactly; "show" says which there are', wholeNumber);
}
