import { Command, CommanderError } from 'commander';
import { VERSION } from '../../core/base/build.ts';
import { codeOf, messageOf, RethreadError } from '../../core/base/errors.ts';
import { mayHaveStopped } from '../../core/service/status.ts';
import { printJson, tell } from './output.ts';

const FAILURE = 1;
const WRONG_USAGE = 2;
/** What a new user runs. */
const FIRST_COMMANDS = new Set([undefined, 'list', 'search', 'refresh', 'ui']);

export const emptyProgram = (): Command =>
  new Command('rethread')
    .description('One history for every coding agent. Without a command, it opens the picker.')
    .version(VERSION)
    .enablePositionalOptions()
    .configureOutput({ outputError: (text, write) => write(text.replace(/^error:/, 'rethread:')) })
    .showHelpAfterError('Add --help for usage.')
    .exitOverride();

function fail(error: unknown): number {
  if (error instanceof CommanderError) return error.exitCode === 0 ? 0 : WRONG_USAGE;
  const code = error instanceof RethreadError ? error.code : 'failed';
  tell(`rethread: ${messageOf(error)}`);
  if (process.env.RETHREAD_DEBUG && error instanceof Error) tell(error.stack ?? '');
  if (process.argv.includes('--json')) printJson({ error: { code, message: messageOf(error) } });
  return code === 'usage' ? WRONG_USAGE : FAILURE;
}

async function warnOfStoppedService(): Promise<void> {
  if (process.argv[2] === '__complete' || !mayHaveStopped(process.env)) return;
  const problem = (await import('../../core/service/service.ts')).serviceProblem(process.env);
  if (problem) tell(`rethread: ${problem}`);
}

/** Does the work of this process, and reports its failure. */
export async function run(work: () => Promise<unknown>): Promise<void> {
  // `rethread list | head` is no failure.
  process.stdout.on('error', (error) => {
    if (codeOf(error) !== 'EPIPE') throw error;
  });
  try {
    await work();
    await warnOfStoppedService();
    if (FIRST_COMMANDS.has(process.argv[2]) && process.stderr.isTTY)
      (await import('./service-offer.ts')).offerServiceOnce();
  } catch (error) {
    process.exitCode = fail(error);
  }
}
