import { createProgram } from './program.ts';
import { run } from './run.ts';

const args = process.argv.slice(2);

void run(async () =>
  args.length === 0
    ? (await import('./commands/pick.ts')).pick()
    : createProgram().parseAsync(args, { from: 'user' }),
);
