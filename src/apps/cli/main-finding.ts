// As main.ts, for the commands that run most often: a smaller bundle starts sooner.
import { addFindingCommands, addRefreshCommand } from './definitions/finding.ts';
import { emptyProgram, run } from './run.ts';

const program = emptyProgram();
addFindingCommands(program);
addRefreshCommand(program);

void run(() => program.parseAsync(process.argv.slice(2), { from: 'user' }));
