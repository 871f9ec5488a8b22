import { Argument, type Command } from 'commander';
import type { Shell } from '../completion/scripts.ts';
import { print } from '../output.ts';

const SETUP_HELP = `
Add the line for your shell to its start-up file:
  ~/.bashrc                    eval "$(rethread completion bash)"
  ~/.zshrc, after compinit     eval "$(rethread completion zsh)"
  ~/.config/fish/config.fish   rethread completion fish | source`;

const shell = () => new Argument('<shell>').choices(['bash', 'zsh', 'fish'] satisfies Shell[]);

export function addCompletionCommands(program: Command): void {
  program
    .command('completion')
    .description('print the script that completes commands, agents and sessions in bash, zsh or fish')
    .addArgument(shell())
    .addHelpText('after', SETUP_HELP)
    .action(async (name: Shell) => print((await import('../completion/scripts.ts')).SCRIPTS[name]));

  program
    .command('__complete', { hidden: true })
    .addArgument(shell())
    .argument('[words...]')
    .passThroughOptions()
    .action(async (name, words) =>
      (await import('../completion/complete.ts')).complete(program, name, words),
    );
}
