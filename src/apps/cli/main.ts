import { CommanderError } from 'commander';
import { codeOf, messageOf, RethreadError } from '../../core/base/errors.ts';
import { printJson, tell } from './output.ts';
import { createProgram } from './program.ts';

const FAILURE = 1;
const WRONG_USAGE = 2;
/** What a new user runs. */
const FIRST_COMMANDS = new Set([undefined, 'list', 'search', 'refresh', 'ui']);

async function run(args: readonly string[]): Promise<void> {
  if (args.length === 0) await (await import('./commands/pick.ts')).pick();
  else await createProgram().parseAsync(args, { from: 'user' });
  if (process.stderr.isTTY && FIRST_COMMANDS.has(args[0]))
    (await import('./service-offer.ts')).offerServiceOnce();
}

function fail(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  const code = error instanceof RethreadError ? error.code : 'failed';
  tell(`rethread: ${messageOf(error)}`);
  if (process.env.RETHREAD_DEBUG && error instanceof Error) tell(error.stack ?? '');
  if (process.argv.includes('--json')) printJson({ error: { code, message: messageOf(error) } });
  return code === 'usage' ? WRONG_USAGE : FAILURE;
}

// `rethread list | head` is no failure.
process.stdout.on('error', (error) => {
  if (codeOf(error) !== 'EPIPE') throw error;
});

run(process.argv.slice(2)).catch((error: unknown) => (process.exitCode = fail(error)));
