import { renameSession, setArchived, setFavorite } from '../../../core/history/organise/marks.ts';
import type { Session } from '../../../core/session/model.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { printJson, tell } from '../output.ts';

const report = (session: Session, outcome: string, { json }: ReadingOptions) =>
  json ? printJson({ session }) : tell(`${outcome}: ${session.title}`);

export const rename = (ref: string, title: string, options: ReadingOptions): Promise<void> =>
  withHistory(options, (history) => report(renameSession(history, ref, title), 'Renamed', options));

const MARKS = {
  favorite: { set: setFavorite, on: 'Favorite', off: 'No longer a favorite' },
  archived: { set: setArchived, on: 'Archived', off: 'No longer archived' },
};

export function setMark(
  ref: string,
  mark: keyof typeof MARKS,
  value: boolean,
  options: ReadingOptions,
): Promise<void> {
  const { set, on, off } = MARKS[mark];
  return withHistory(options, async (history) =>
    report(await set(history, ref, value), value ? on : off, options),
  );
}
