// As main.ts, for the commands that run most often: a smaller bundle starts sooner.
import { addFindingCommands, addRefreshCommand } from './definitions/finding.ts';
import { emptyProgram, run } from './run.ts';

const program = emptyProgram();
addFindingCommands(program);
addRefreshCommand(program);

/** Left to end by itself, V8 would first do the garbage collection that it has put off. */
function exitIfFlushed(): void {
  if (process.stdout.writableLength + process.stderr.writableLength === 0) process.exit();
}

void run(() => program.parseAsync(process.argv.slice(2), { from: 'user' })).then(exitIfFlushed);
