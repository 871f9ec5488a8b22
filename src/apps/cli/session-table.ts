import type { History, Hit } from '../../core/history/history.ts';
import { rowsOf } from '../../core/history/listing.ts';
import { ageOf, displayTitle, matchLabel, tagsOf } from '../../core/session/labels.ts';
import type { Session } from '../../core/session/model.ts';
import { placeWithin } from '../terminal/place.ts';
import { stateTag } from '../terminal/state-tag.ts';
import { highlighted } from '../terminal/style.ts';
import { clip, fit, plainLine, widthOf } from '../terminal/text.ts';
import { style, terminalWidth } from './output.ts';

const SHORTEST_ID = 8;
/** The project and branch take at most this share of a line. */
const PLACE_SHARE = 0.25;

/** The shortest start of each ref that still names only it. */
export function shortRef(history: History, ref: string): string {
  let length = ref.indexOf(':') + 1 + SHORTEST_ID;
  for (const other of history.refsStartingWith(ref.slice(0, length)))
    while (other !== ref && length < ref.length && other.startsWith(ref.slice(0, length))) length++;
  return ref.slice(0, length);
}

function snippetLine(hit: Hit, width: number): string {
  const { snippet, highlights } = hit;
  const place = matchLabel(hit);
  const label = place ? `${place}: ` : '';
  return `    ${style.dim(label)}${highlighted(clip(snippet, width - 4 - label.length), highlights, style.match)}`;
}

/** A line for each session, and one more for a hit's snippet or, if it `explains`, a state's reason. Off a terminal nothing is cut. */
export function sessionTable(
  history: History,
  sessions: readonly (Session | Hit)[],
  { explains = false } = {},
): string {
  const width = terminalWidth();
  const shortens = process.stdout.isTTY && sessions.length < 200;
  const rows = rowsOf(history, sessions).map((session) => ({
    session,
    ref: plainLine(shortens ? shortRef(history, session.ref) : session.ref),
    place: placeWithin(session, Math.floor(width * PLACE_SHARE)),
  }));
  const widest = (column: 'ref' | 'place') =>
    rows.reduce((most, row) => Math.max(most, widthOf(row[column])), 0);
  const [refWidth, placeWidth] = [widest('ref'), widest('place')];
  const lines = rows.flatMap(({ session, ref, place }) => {
    const tags = tagsOf(session)
      .map((tag) => ` [${tag}]`)
      .join('');
    const [state, paint] = stateTag(session, style);
    const room = Math.max(12, width - refWidth - placeWidth - tags.length - state.length - 10);
    const title = plainLine(`${session.favorite ? '★ ' : ''}${displayTitle(session, Math.floor(room / 2))}`);
    const columns = [
      style.agent(session.agent)(fit(ref, refWidth)),
      style.dim(ageOf(session.updatedAt).padStart(4)),
      style.dim(fit(place, placeWidth)),
      clip(title, room) + paint(state) + style.dim(tags),
    ];
    const below =
      'snippet' in session
        ? snippetLine(session, width)
        : explains && session.stateReason && paint(`    ${clip(plainLine(session.stateReason), width - 4)}`);
    return below ? [columns.join('  '), below] : [columns.join('  ')];
  });
  return lines.join('\n');
}
