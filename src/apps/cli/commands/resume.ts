import { shellQuote } from '../../../core/base/programs.ts';
import { launch, planResume } from '../../../core/continuity/resume.ts';
import { plain } from '../../terminal/text.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, tell } from '../output.ts';

/** `args` is undefined when there was no `--`. */
export async function resume(
  ref: string,
  args: readonly string[] | undefined,
  options: ReadingOptions & { dryRun?: boolean },
): Promise<void> {
  const plan = await withHistory(options, (history) => {
    const planned = planResume(history, ref, args);
    if (args && !options.dryRun) history.storage.library.marks.set(planned.ref, { resumeArgs: args });
    return planned;
  });
  const { continuity, command, cwd, reason, rememberedArgs } = plan;
  if (options.json) printJson({ continuity, command, cwd, reason, rememberedArgs });
  else tell(`${continuity}: ${reason}`);
  if (rememberedArgs.length > 0) tell(`With the arguments from last time: ${shellQuote(rememberedArgs)}`);
  if (!options.dryRun) process.exitCode = launch(plan, process.env);
  else if (!options.json) print(plain(`cd ${shellQuote([cwd])} && ${shellQuote(command)}`));
}
