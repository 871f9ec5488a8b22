// As main.ts, for the commands that run most often: a smaller bundle starts sooner.
import { addFindingCommands, addRefreshCommand } from './definitions/finding.ts';
import { emptyProgram, run } from './run.ts';

const program = emptyProgram();
addFindingCommands(program);
addRefreshCommand(program);

/** Left to end by itself, Node would first wait for V8 to optimise code that will not run again. */
function exitIfWritten(): void {
  if (process.stdout.writableLength + process.stderr.writableLength === 0) process.exit();
}

void run(() => program.parseAsync(process.argv.slice(2), { from: 'user' })).then(exitIfWritten);
