// Each takes a ref, an id or a unique start of either, and returns the session as it then is.
import type { Marks } from '../../library/marks.ts';
import { asTitle, type Session } from '../../session/model.ts';
import { type History, storageOf } from '../history.ts';

function mark(history: History, text: string, changes: Marks): Session {
  // On one snapshot, or a rebuild in between would report a mark that was set as failed.
  return storageOf(history).index.db.read(() => {
    const { ref } = history.session(text);
    history.marks.set(ref, changes);
    return history.session(ref);
  });
}

/** A blank title brings back the session's own. */
export const renameSession = (history: History, ref: string, title: string): Session =>
  mark(history, ref, { title: asTitle(title) || undefined });

export const setArchived = (history: History, ref: string, archived: boolean): Session =>
  mark(history, ref, { archived });

/** The mark is set at once. With `autoSave` off, the promise waits until copying is done or under way. */
export async function setFavorite(history: History, ref: string, favorite: boolean): Promise<Session> {
  const session = mark(history, ref, { favorite });
  if (favorite && !history.settings.session.autoSave) {
    const { catalog } = history;
    const { index, library } = storageOf(history);
    const sources = catalog
      .familyOf(catalog.resolve(session.ref))
      .flatMap(({ source }) => index.sources.get(source) ?? []);
    library.copyQueue.add(sources.map(({ name }) => ({ name, stamp: '' })));
    await history.refresher.catchUp();
  }
  return session;
}
