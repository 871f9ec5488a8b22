import type { History } from '../../../core/history/history.ts';
import { findLeaks, type Holder, type Leak } from '../../../core/history/leaks/scan.ts';
import { leakSummary, ONLY_KEPT, scanProgress } from '../../../core/history/leaks/wording.ts';
import { ageOf, displayTitle } from '../../../core/session/labels.ts';
import { clip, pathLine, plainLine, widthOf } from '../../terminal/text.ts';
import { type FilterOptions, scopeOf } from '../filters.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { printJson, style, tell, tellProblems, terminalWidth, withStatusLine } from '../output.ts';
import { page } from '../pager.ts';
import { shortRef } from '../session-table.ts';

function holderLines(history: History, holder: Holder): string[] {
  const ref = plainLine(process.stdout.isTTY ? shortRef(history, holder.ref) : holder.ref);
  const age = ageOf(holder.updatedAt);
  const title = clip(plainLine(displayTitle(holder)), Math.max(12, terminalWidth() - widthOf(ref + age) - 8));
  const places = holder.files.map((file) => pathLine(file, history.places.home));
  return [
    `    ${style.agent(holder.agent)(ref)}  ${style.dim(age)}  ${title}`,
    ...(places.length > 0 ? places : [ONLY_KEPT]).map((place) => `      ${style.dim(place)}`),
  ];
}

function* asText(history: History, leaks: readonly Leak[]): Iterable<string> {
  for (const [at, { kind, masked, sessions }] of leaks.entries()) {
    if (kind !== leaks[at - 1]?.kind) yield `${at > 0 ? '\n' : ''}${style.bold(kind)}\n`;
    const lines = sessions.flatMap((holder) => holderLines(history, holder));
    yield `  ${style.warning(plainLine(masked))}\n${lines.join('\n')}\n`;
  }
}

export function secrets(words: readonly string[], options: ReadingOptions & FilterOptions): Promise<void> {
  return withHistory(options, async (history) => {
    const report = await withStatusLine((show) =>
      findLeaks(history, {
        ...scopeOf(words, options),
        onProgress: (done, total) => show(scanProgress(done, total)),
      }),
    );
    tellProblems(report.problems.map(({ ref, message }) => ({ where: ref, message })));
    if (options.json) return printJson(report);
    if (report.secrets.length > 0) await page(asText(history, report.secrets));
    tell(leakSummary(report));
  });
}
