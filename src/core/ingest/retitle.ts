// Adjusts the titles that depend on other sessions: those that open with a template, and those of forks and handoffs.
import { Recent } from '../base/recent.ts';
import { chooseTitle, type Surroundings } from '../session/title/choose.ts';
import { MANY_OTHERS, openingOf } from '../session/title/shared.ts';
import type { Storage } from './storage.ts';

const BATCH = 200;
const REMEMBERED_OPENINGS = 64;

export function retitle({ index, library }: Storage): void {
  const { db, sources } = index;
  const { titles } = sources;
  const stale = titles.stale();
  if (stale.length === 0) return;
  const marks = library.marks.all();
  const openings = new Recent<number, string>(REMEMBERED_OPENINGS);

  function openingsAround(id: number): string[] | undefined {
    // A fork or handoff repeats its parent's opening, which does not make that a template.
    const others = titles.neighbours(id).filter(({ ref, isFork }) => !isFork && !marks.get(ref)?.parent);
    if (others.length < MANY_OTHERS) return undefined;
    return others.map((other) =>
      openings.get(other.id, () => openingOf(titles.sources(other.id)?.clues ?? [])),
    );
  }

  function parentOf(id: number, descendants: readonly number[]): Surroundings['parent'] {
    const link = marks.get(sources.get(id)?.ref ?? '');
    const ref = link?.parent ?? sources.forkedFrom(id);
    const parent = ref === undefined ? undefined : sources.shown(ref)?.id;
    const own = parent === undefined || descendants.includes(parent) ? undefined : titles.sources(parent);
    if (!own || parent === undefined) return undefined;
    return {
      sources: own,
      title: adjustedTitle(parent, descendants) ?? chooseTitle(own),
      isHandoff: link?.relation === 'handoff',
    };
  }

  function adjustedTitle(id: number, descendants: readonly number[] = []): string | null {
    const around = { openings: openingsAround(id), parent: parentOf(id, [...descendants, id]) };
    const own = (around.openings ?? around.parent) && titles.sources(id);
    return own ? chooseTitle(own, around) : null;
  }

  const staleIds = new Set(stale.map(({ id }) => id));
  const neighbours = stale.flatMap(({ id, isChanged }) => (isChanged ? titles.neighbours(id) : []));
  // The neighbours go first: if this is killed, only what is still stale leads to them again.
  const ids = [...new Set(neighbours.map(({ id }) => id).filter((id) => !staleIds.has(id))), ...staleIds];
  for (let at = 0; at < ids.length; at += BATCH)
    db.write(() => ids.slice(at, at + BATCH).forEach((id) => titles.settle(id, adjustedTitle(id))));
}
