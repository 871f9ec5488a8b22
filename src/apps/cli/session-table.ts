import type { History, Hit } from '../../core/history/history.ts';
import { ageOf, displayTitle, folderName, matchPlace, tagsOf } from '../../core/session/labels.ts';
import type { Session } from '../../core/session/model.ts';
import { highlighted } from '../terminal/style.ts';
import { clip, fit, plainLine, widthOf } from '../terminal/text.ts';
import { style } from './output.ts';

const SHORTEST_ID = 8;
const FOLDER_WIDTH = 20;

/** The shortest start of each ref that still names only it. */
function shortRef(history: History, ref: string): string {
  let length = ref.indexOf(':') + 1 + SHORTEST_ID;
  for (const other of history.storage.index.listings.refsFrom(ref.slice(0, length)))
    while (other !== ref && length < ref.length && other.startsWith(ref.slice(0, length))) length++;
  return ref.slice(0, length);
}

function snippetLine(hit: Hit, width: number): string {
  const { snippet, highlights } = hit;
  const place = matchPlace(hit);
  const label = place ? `${place}: ` : '';
  return `    ${style.dim(label)}${highlighted(clip(snippet, width - 4 - label.length), highlights, style.match)}`;
}

/** A line for each session, and one more for a hit's snippet. Off a terminal nothing is cut. */
export function sessionTable(history: History, sessions: readonly (Session | Hit)[]): string {
  const width = process.stdout.isTTY ? process.stdout.columns || 80 : Infinity;
  const shortens = process.stdout.isTTY && sessions.length < 200;
  const rows = sessions.map((session) => ({
    session,
    ref: plainLine(shortens ? shortRef(history, session.ref) : session.ref),
    folder: clip(plainLine(folderName(session.cwd)), FOLDER_WIDTH),
  }));
  const widest = (column: 'ref' | 'folder') =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[column])), 0);
  const [refWidth, folderWidth] = [widest('ref'), widest('folder')];
  const lines = rows.flatMap(({ session, ref, folder }) => {
    const tags = tagsOf(session)
      .map((tag) => ` [${tag}]`)
      .join('');
    const room = Math.max(12, width - refWidth - folderWidth - tags.length - 10);
    const title = plainLine(`${session.favorite ? '★ ' : ''}${displayTitle(session, Math.floor(room / 2))}`);
    const columns = [
      style.agent(session.agent)(fit(ref, refWidth)),
      style.dim(ageOf(session.updatedAt).padStart(4)),
      style.dim(fit(folder, folderWidth)),
      clip(title, room) + style.dim(tags),
    ];
    return 'snippet' in session ? [columns.join('  '), snippetLine(session, width)] : [columns.join('  ')];
  });
  return lines.join('\n');
}
