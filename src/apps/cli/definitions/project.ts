// The commands that bring history and project context to agents.
import type { Command } from 'commander';
import { dataCommand, readingCommand, REF_HELP, wholeNumber } from './options.ts';

const memory = () => import('../commands/memory.ts');
const context = () => import('../commands/context.ts');
const repository = () => import('../commands/repository.ts');

const collect = (value: string, earlier: string[] = []) => [...earlier, value];

function addMemoryCommands(program: Command): void {
  const parent = dataCommand(program, 'memory', "list, add, edit and remove this project's notes")
    .helpCommand(false)
    .action(async (options) => (await memory()).listNotes(options));
  dataCommand(parent, 'list', 'list the notes').action(async (_options, command) =>
    (await memory()).listNotes(command.optsWithGlobals()),
  );
  dataCommand(parent, 'add', 'add a note')
    .argument('<text...>', 'or - for standard input')
    .action(async (words, _options, command) => (await memory()).addNote(words, command.optsWithGlobals()));
  readingCommand(parent, 'save', 'save a message as a note that links back to it')
    .argument('<ref>', REF_HELP)
    .argument('<message>', 'its id, from "rethread show --ids"')
    .action(async (ref, messageId, _options, command) =>
      (await memory()).saveMessage({ ref, messageId }, command.optsWithGlobals()),
    );
  dataCommand(parent, 'edit', "replace a note's text")
    .argument('<id>', "the note's number", wholeNumber)
    .argument('<text...>', 'or - for standard input')
    .action(async (id, words, _options, command) =>
      (await memory()).editNote(id, words, command.optsWithGlobals()),
    );
  dataCommand(parent, 'remove', 'remove a note')
    .alias('rm')
    .argument('<id>', "the note's number", wholeNumber)
    .action(async (id, _options, command) => (await memory()).removeNote(id, command.optsWithGlobals()));
}

export function addProjectCommands(program: Command): void {
  const mcp = program
    .command('mcp')
    .helpCommand(false)
    .description('serve the thread tools to an agent, over standard input and output')
    .option('--all-projects', 'let the agent read every project, not only this one')
    .option('--project <folder>', "serve this folder's project instead of the current one")
    .option('--print-config <agent>', "print what to add to an agent's settings")
    .option('--json', 'with --print-config, print JSON')
    .action(async (options) => (await import('../commands/mcp.ts')).mcp(options));
  mcp
    .command('install')
    .description("add the server to an agent's settings, through the agent's own command")
    .argument('<agent>', 'an agent or profile')
    .option('--all-projects', 'let the agent read every project, not only the one that it works in')
    .option('--project <folder>', "always serve this folder's project")
    .option('--json', 'print JSON')
    .action(async (agent, _options, command) =>
      (await import('../commands/mcp.ts')).install(agent, command.optsWithGlobals()),
    );

  readingCommand(
    program,
    'read',
    'print a few messages of a session as read_thread gives them: short, and masked',
  )
    .argument('<ref>', REF_HELP)
    .option('--around <message>', 'this number or id in full, with the messages around it')
    .option('--cursor <cursor>', 'go on from the end of an earlier answer')
    .option('--tokens <n>', 'the budget (default: 4000)', wholeNumber)
    .action(async (ref, options) => (await import('../commands/read.ts')).read(ref, options));

  dataCommand(program, 'index', "build or refresh the index of this repository's files and symbols").action(
    async (options) => (await repository()).index(options),
  );
  readingCommand(program, 'repo', 'show a map of this repository, most important first')
    .option('--tokens <n>', 'the budget (default: 2000)', wholeNumber)
    .action(async (options) => (await repository()).repo(options));

  addMemoryCommands(program);

  readingCommand(
    program,
    'context',
    'show what the next prompt in this project carries, and switch its items',
  )
    .option('--on <item>', 'switch on memory, map or session:REF, from now on', collect)
    .option('--off <item>', 'switch one off', collect)
    .option('--file <path>', 'attach a file, this once', collect)
    .option('--message <ref#id>', 'attach a message, this once', collect)
    .option('--about <words>', 'offer the sessions that match these words, not the latest')
    .option('--print', 'print the very text that is sent')
    .action(async (options) => (await context()).context(options));
}
