import { RethreadError } from '../../../core/base/errors.ts';
import { currentFolder } from '../../../core/base/places.ts';
import { plain } from '../../../core/base/plain-text.ts';
import type { Blame, BlamedLine, BlamedSession } from '../../../core/history/blame/blame.ts';
import { fileTarget } from '../../../core/history/blame/target.ts';
import type { History } from '../../../core/history/history.ts';
import { filterText } from '../../../core/search/query/parse.ts';
import {
  agoOf,
  BRANCH_LABELS,
  displayTitle,
  evidenceLabel,
  lineRanges,
  tagsOf,
  UNKNOWN_AUTHOR,
} from '../../../core/session/labels.ts';
import { excerptOf } from '../../../core/session/progress/excerpt.ts';
import { clip, plainLine, wrap } from '../../terminal/text.ts';
import { askLine } from '../asking.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, style, tell, tellProblems, terminalWidth, withProgress } from '../output.ts';

const SHORT_HASH = 7;

/** Each line with the number of its session, and its commit. */
function annotated(lines: readonly BlamedLine[], sessions: readonly BlamedSession[]): string {
  const numbers = new Map(sessions.map(({ ref }, at) => [ref, at + 1]));
  const [markWidth, lineWidth] = [`[${sessions.length}]`.length, String(lines.at(-1)?.line).length];
  const room = terminalWidth() - markWidth - lineWidth - SHORT_HASH - 4;
  return lines
    .map(({ line, text, commit, ref }) => {
      const mark = ref
        ? style.accent(`[${numbers.get(ref)}]`.padEnd(markWidth))
        : style.dim(' ?'.padEnd(markWidth));
      const place = `${(commit?.slice(0, SHORT_HASH) ?? 'new').padEnd(SHORT_HASH)} ${String(line).padStart(lineWidth)}`;
      return `${mark} ${style.dim(place)}  ${clip(plain(text).replaceAll('\t', '    '), room)}`;
    })
    .join('\n');
}

function sessionLines(session: BlamedSession, number: number, lines: readonly BlamedLine[]): string {
  const { ref, agent, messageId, messageBranch, prompt, earlierPrompt, time } = session;
  const numbers = lines.flatMap((line) => (line.ref === ref ? line.line : []));
  const tags = [...tagsOf(session), ...(messageBranch ? [BRANCH_LABELS[messageBranch]] : [])];
  const field = (name: string, text: string) =>
    wrap(text, Math.max(20, terminalWidth() - 14)).map(
      (line, at) => `    ${style.dim((at > 0 ? '' : name).padEnd(10))}${line}`,
    );
  const command = ['rethread show', ref, messageBranch && '--branches', messageId && `--at ${messageId}`];
  return [
    `${style.accent(`[${number}]`)} ${style.bold(plainLine(displayTitle(session)))}  ${style.agent(agent)(plainLine(agent))}${style.dim([', ' + agoOf(time), ...tags].join(', '))}`,
    ...(earlierPrompt ? field('Before', excerptOf(earlierPrompt)) : []),
    ...(prompt ? field('Prompt', excerptOf(prompt)) : []),
    ...field('Evidence', evidenceLabel(session) + (lines.length > 1 ? `: ${lineRanges(numbers)}` : '')),
    `    ${style.dim(plainLine(command.filter(Boolean).join(' ')))}`,
  ].join('\n');
}

function printBlame({ sessions, lines = [], commit }: Blame): void {
  if (commit) print(`${style.dim(commit.hash.slice(0, SHORT_HASH))} ${plainLine(commit.subject)}\n`);
  if (lines.length > 0) print(`${annotated(lines, sessions)}\n`);
  print(sessions.map((session, at) => sessionLines(session, at + 1, lines)).join('\n\n'));
}

/** Opens the picker's reader at the message, with the other sessions in its list. */
async function offerToOpen(history: History, { sessions }: Blame, query: () => string): Promise<void> {
  const others = sessions.length > 1 ? 'the first at that message, a number another' : 'it at that message';
  const answer = await askLine(`\nEnter opens ${others}, and q leaves: `);
  const session = answer === undefined ? undefined : sessions[Number(answer || 1) - 1];
  if (!session) return;
  const { openPicker } = await import('../../tui/picker.ts');
  const intent = await openPicker(history, {
    query: query(),
    focus: 'list',
    reads: session.ref,
    refresh: false,
  });
  if (intent) process.exitCode = await (await import('../carry-on.ts')).carryOn(history, intent);
}

export function blame(
  file: string | undefined,
  options: ReadingOptions & { commit?: string; open: boolean },
): Promise<void> {
  const { commit } = options;
  if (!file === !commit)
    throw new RethreadError('usage', 'Give either FILE[:LINE[-LINE]] or --commit COMMIT.');
  const cwd = currentFolder();
  return withHistory(options, async (history) => {
    const { refresher } = history;
    // Edits are indexed in the second stage, and without them the answer would be "unknown".
    if (options.refresh !== false && !refresher.isComplete)
      tellProblems((await withProgress((onProgress) => refresher.refresh({ onProgress }))).problems);
    const found = history.blame(commit ? { commit } : fileTarget(file ?? '', cwd), { cwd });
    const complete = refresher.isComplete;
    if (options.json) return printJson({ ...found, complete });
    if (found.sessions.length === 0) tell(UNKNOWN_AUTHOR);
    else printBlame(found);
    if (!complete) tell('Edits are still being indexed, so there may be more.');
    const isInteractive = process.stdin.isTTY && process.stdout.isTTY && process.env.TERM !== 'dumb';
    if (!options.open || !isInteractive || found.sessions.length === 0) return;
    await offerToOpen(history, found, () =>
      commit ? filterText('commit', commit) : filterText('blame', file ?? ''),
    );
  });
}
