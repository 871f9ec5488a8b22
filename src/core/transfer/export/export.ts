import fs from 'node:fs';
import path from 'node:path';
import { pipeline } from 'node:stream/promises';
import { RethreadError } from '../../base/errors.ts';
import { PRIVATE_FILE } from '../../base/private-files.ts';
import { replaceFile } from '../../base/replace-file.ts';
import type { History } from '../../history/history.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import { flush } from '../../library/library.ts';
import type { Session } from '../../session/model.ts';
import { maskSession } from '../../session/secrets/mask.ts';
import { maskingReport } from '../../session/secrets/tally.ts';
import { chaptersOf } from './chapters.ts';
import { htmlExport } from './html.ts';
import { jsonExport } from './json.ts';
import { markdownExport } from './markdown.ts';
import { lossByReplacing } from './replacing.ts';
import { ExportReport } from './report.ts';
import { type ExportScope, isPartial, subagentsIn } from './scope.ts';

export type ExportFormat = 'json' | 'md' | 'html';

export interface ExportRequest extends ExportScope {
  /** Without one, every session. */
  readonly ref?: string;
  readonly format: ExportFormat;
  /** With the originals and marks, and nothing masked. */
  readonly full?: boolean;
}

const PIECE_LENGTH = 100_000;

/** A write or a message for each small piece costs more than making it. */
function* gathered(pieces: Iterable<string>): Iterable<string> {
  let text = '';
  for (const piece of pieces) {
    if ((text += piece).length < PIECE_LENGTH) continue;
    yield text;
    text = '';
  }
  if (text) yield text;
}

/**
 * The file's text, in pieces that are made as they are taken. A request that cannot be met throws at once.
 * An export of every session goes on past one that cannot be read, and names it in the report.
 */
export function exportSessions(
  history: History,
  { ref, format, full = false, ...scope }: ExportRequest,
  report = new ExportReport(),
): Iterable<string> {
  if (full && isPartial(scope)) throw new RethreadError('usage', 'A full export leaves nothing out.');
  if (ref === undefined && (scope.from ?? scope.to))
    throw new RethreadError('usage', 'A range of messages needs one session.');
  if (format === 'json') {
    const { catalog } = history;
    // An evicted session can still be brought back, and its agent may have deleted it since.
    const all = full && ref === undefined ? [...catalog.rows, ...catalog.evicted] : catalog.rows;
    const shown = new Set(all);
    const chosen = ref === undefined ? all : [catalog.resolve(ref)];
    const family = (row: SessionRow) =>
      ref === undefined ? catalog.familyOf(row) : [row, ...subagentsIn(history, row, scope)];
    const isWanted = (row: SessionRow) =>
      shown.has(row) &&
      (scope.subagents !== false || row.relation !== 'subagent' || row === (ref && chosen[0]));
    const rows = [...new Set(chosen.flatMap(family))].filter(isWanted);
    const isAll = ref === undefined;
    return gathered(
      jsonExport(history, rows, {
        full,
        isBackup: full && isAll,
        report,
        skipsFailures: isAll,
        scope,
        rangedRef: isAll ? undefined : rows[0]?.ref,
      }),
    );
  }
  if (full || ref === undefined)
    throw new RethreadError('usage', `Only JSON can hold ${full ? 'the originals' : 'every session'}.`);
  const render = format === 'md' ? markdownExport : htmlExport;
  const footnote = () => `Exported with Rethread. ${maskingReport(report.maskedValues)}`;
  return gathered(render(chaptersOf(history, ref, scope, report), footnote));
}

/** Safe on every system. */
export function exportFileName(session: Session, format: ExportFormat): string {
  const words = (text: string) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  const title = words(maskSession(session).title).join('-').slice(0, 48).toWellFormed();
  return `${[session.agent, ...words(title), words(session.id).join('').slice(-8)].join('-')}.${format}`;
}

interface FileOptions {
  readonly report?: ExportReport;
  /** Asked before a backup or a larger export is replaced, with what would be lost. Without it the answer is no. */
  readonly mayReplace?: (loss: string) => boolean | Promise<boolean>;
}

/** The file is private, and is replaced only once the export is whole. */
export async function exportToFile(
  history: History,
  request: ExportRequest,
  file: string,
  { report = new ExportReport(), mayReplace }: FileOptions = {},
): Promise<void> {
  const pieces = exportSessions(history, request, report);
  const existing = fs.statSync(file, { throwIfNoEntry: false });
  if (existing?.isDirectory()) throw new RethreadError('usage', `${file} is a folder. Name a file in it.`);
  if (existing && !existing.isFile()) return pipeline(pieces, fs.createWriteStream(file));
  const target = existing ? fs.realpathSync(file) : path.resolve(file);
  if (!fs.existsSync(path.dirname(target)))
    throw new RethreadError('not-found', `There is no folder ${path.dirname(target)}.`);
  const partial = `${target}.${process.pid}.part`;
  try {
    await pipeline(pieces, fs.createWriteStream(partial, { flags: 'wx', mode: PRIVATE_FILE }));
    await flush(partial);
    const loss =
      existing && (await lossByReplacing(file, { refs: report.refs, full: request.full ?? false }));
    if (!loss || (await mayReplace?.(loss))) return replaceFile(partial, target);
    if (report.failures.length === 0)
      throw new RethreadError(
        'refused',
        `${loss}, so it was not replaced. Name another file, or add --force.`,
      );
    // The earlier backup may be the last copy of what is lost, and the other sessions still need theirs.
    const { dir, name, ext } = path.parse(target);
    const beside = path.join(dir, `${name}-${new Date().toISOString().replace(/:|\.\d+/g, '')}${ext}`);
    replaceFile(partial, beside);
    throw new RethreadError('refused', `${loss}, so it was not replaced. This export is in ${beside}.`);
  } finally {
    fs.rmSync(partial, { force: true });
  }
}
