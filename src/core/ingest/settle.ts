// Decides what depends on more than one source: which copy of a session is shown, and what a fork inherited.
import { findAgent } from '../agents/agents.ts';
import { chatLogFormat, chatLogId } from '../agents/chat-log.ts';
import { sha256 } from '../base/sha256.ts';
import type { Origin, SourceRow } from '../index/source-table.ts';
import type { Passage } from '../index/text/passages.ts';
import type { Library } from '../library/library.ts';
import { isReleasedPartedRef, partedRef } from '../session/refs.ts';
import { type Summary, summarise } from '../session/summary.ts';
import { retitle } from './retitle.ts';
import type { Storage } from './storage.ts';

interface Copy {
  readonly row: SourceRow;
  /** Of its format, within the agent: lower is better. */
  readonly formatRank: number;
  readonly said: readonly Passage[];
  readonly size: number;
  readonly createdAt: number;
  readonly updatedAt: number;
  readonly isOwnStore: boolean;
  readonly ownRef?: string;
}

const plainRef = (row: SourceRow) => `${row.agent}:${row.sessionId}`;

/** Every name that any device has given to a conversation under this id, with the place of the passage that it is named after. */
const partedNames = ({ journal }: Library, plain: string) =>
  Object.entries(journal.fields('parted', plain)) as [ref: string, place: number][];

/** Set if the source is one of several conversations under its id. A chat log's name says which it is of. */
function ownRefOf({ library }: Storage, row: SourceRow, origin: Origin | undefined): string | undefined {
  const logged = origin && origin.store.format === chatLogFormat.name && chatLogId(origin.source.key);
  return logged && logged !== row.sessionId
    ? library.aliases.current(`${row.agent}:${logged}`)
    : library.ownRef(row.name);
}

/** Shows the usual source, the only one with its id, in the transaction that indexes it. */
export function settleAlone(
  storage: Storage,
  id: number,
  origin: Origin,
  { facts, messageCount }: Summary,
): void {
  const { index, library } = storage;
  const row = index.sources.get(id);
  if (!row) return;
  // A chat's log may hold a reply that the agent did not record. The stage for revisions indexes that.
  if (library.chatLog(plainRef(row)).exists) index.sources.markRevised(row);
  if (index.sources.hasOtherCopy(row)) return;
  const ref = ownRefOf(storage, row, origin) ?? library.aliases.current(plainRef(row));
  if (messageCount > 0) index.sources.show(id, ref);
  const isFork = facts.parent && (facts.relation ?? 'fork') === 'fork';
  if (!isFork && !library.marks.get(ref).parent && partedNames(library, plainRef(row)).length === 0)
    index.sources.markSettled(id);
}

/** Of a format, lower being better: the agent's own in their order, then imported messages, then mere prompts. */
export function rankOf(agent: string, format: string | undefined, promptsOnly = false): number {
  const formats = findAgent(agent)?.formats ?? [];
  const at = formats.findIndex(({ name }) => name === format);
  return (at < 0 ? formats.length : at) + (promptsOnly ? formats.length + 1 : 0);
}

function describeCopy(storage: Storage, row: SourceRow, isCompared: boolean): Copy {
  const { index } = storage;
  const origin = index.sources.origin(row.id);
  const { store, source } = origin ?? {};
  const summary = index.sources.summary(row.id);
  return {
    row,
    formatRank: rankOf(row.agent, store?.format, summary?.facts.promptsOnly),
    said: isCompared ? index.chunks.conversation(row.id) : [],
    size: source?.size ?? 0,
    createdAt: summary?.createdAt ?? 0,
    updatedAt: summary?.updatedAt ?? 0,
    isOwnStore: store?.profile === row.agent,
    ownRef: ownRefOf(storage, row, origin),
  };
}

/** Whether one extends the other. */
export function isOneHistory(a: readonly Passage[], b: readonly Passage[]): boolean {
  const [short, long] = a.length <= b.length ? [a, b] : [b, a];
  const agrees = ([, , , text]: Passage, at: number) => {
    const other = long[at]?.[3] ?? '';
    // The last message may have been copied while it was being written.
    return text === other || (at === short.length - 1 && (other.startsWith(text) || text.startsWith(other)));
  };
  return short.every(agrees);
}

/** The same id in two formats is one session before and after a migration. */
const isSameSession = (a: Copy, b: Copy) => a.formatRank !== b.formatRank || isOneHistory(a.said, b.said);

/** Whether it was carried on in an older release of the agent after a newer one had converted it. */
const wentOnFrom = (copy: Copy, other: Copy) =>
  copy.formatRank > other.formatRank &&
  copy.formatRank < rankOf(copy.row.agent, undefined) &&
  copy.updatedAt > other.updatedAt &&
  copy.said.length > other.said.length &&
  isOneHistory(copy.said, other.said);

const byWorth = (a: Copy, b: Copy) =>
  Number(wentOnFrom(b, a)) - Number(wentOnFrom(a, b)) ||
  a.formatRank - b.formatRank ||
  b.said.length - a.said.length ||
  // With as much said, the copy that can be resumed where it always was wins.
  a.row.gone - b.row.gone ||
  Number(b.isOwnStore) - Number(a.isOwnStore) ||
  b.size - a.size ||
  a.row.id - b.row.id;

const byAge = (a: Copy, b: Copy) =>
  Number(a.ownRef !== undefined) - Number(b.ownRef !== undefined) ||
  a.row.firstSeen - b.row.firstSeen ||
  Number(b.isOwnStore) - Number(a.isOwnStore) ||
  a.createdAt - b.createdAt ||
  (a.row.name < b.row.name ? -1 : 1);

function nameAt({ row, said }: Copy, place: number): string | undefined {
  const passage = said[place];
  return passage && partedRef(plainRef(row), sha256(JSON.stringify(passage.slice(1))));
}

/** Sorts the sources that share an id into sessions, by ref. The one to show comes first. */
function groupCopies(storage: Storage, rows: readonly SourceRow[]): Map<string, Copy[]> {
  const groups = new Map<string, Copy[]>();
  const copies = rows
    .map((row) =>
      describeCopy(storage, row, rows.length > 1 || partedNames(storage.library, plainRef(row)).length > 0),
    )
    .sort(byAge);
  // A copy that was behind when it got its ref may have gone another way since, and must not take the ref along.
  const earnsRef = (copy: Copy) =>
    partedNames(storage.library, plainRef(copy.row)).some(
      ([ref, place]) => ref === copy.ownRef && ref === nameAt(copy, place),
    );
  const owners = copies
    .filter((copy) => copy.ownRef)
    .sort((a, b) => Number(earnsRef(b)) - Number(earnsRef(a)));
  for (const copy of [...owners, ...copies.filter((other) => !other.ownRef)]) {
    const plain = plainRef(copy.row);
    const usual = storage.library.aliases.current(plain);
    const fits = (ref: string) => isSameSession(copy, groups.get(ref)?.[0] ?? copy);
    // Once the sessions have parted, the one that had the plain ref here has no better claim to a new copy than the others.
    const isDeleted = usual !== plain && storage.library.marks.get(usual).deleted;
    const choices =
      usual === plain ? [usual, ...groups.keys()] : [...groups.keys(), ...(isDeleted ? [] : [usual])];
    let ref = [copy.ownRef ?? [], choices].flat().find(fits);
    if (!ref) storage.library.giveRef(copy.row.name, (ref = partedRef(plain, copy.row.name)));
    groups.set(ref, [copy, ...(groups.get(ref) ?? [])].sort(byWorth));
  }
  return groups;
}

/** The source that is shown for a session, and every copy that it stands for. */
export function sourcesOfRef(storage: Storage, ref: string): SourceRow[] {
  const { sources } = storage.index;
  const shown = sources.shown(ref);
  if (!shown) return [];
  const group = groupCopies(storage, sources.copies(shown.agent, shown.sessionId ?? '')).get(ref) ?? [];
  return [shown, ...group.map(({ row }) => row).filter(({ id }) => id !== shown.id)];
}

/** The place of the first passage in which a copy differs from every one of the others. Negative if only tool text tells them apart. */
function firstOwnPlace({ said, formatRank }: Copy, others: readonly Copy[]): number {
  const places = others
    .filter((other) => other.formatRank === formatRank && !isOneHistory(said, other.said))
    .map((other) => said.findIndex(([, , , text], at) => text !== other.said[at]?.[3]));
  return Math.max(-1, ...places);
}

/** Of the names that fit it, the one from the latest passage. So a device that lacks the other copies names it alike. */
function partedName(library: Library, copy: Copy, others: readonly Copy[]): string | undefined {
  const plain = plainRef(copy.row);
  const known = partedNames(library, plain).flatMap(([ref, place]) =>
    nameAt(copy, place) === ref ? place : [],
  );
  const place = Math.max(firstOwnPlace(copy, others), ...known);
  const name = nameAt(copy, place);
  if (name && !known.includes(place)) library.journal.record('parted', plain, { [name]: place });
  return name;
}

/**
 * Names each of the sessions that share an id after its first message of its own, so that a ref means the same
 * conversation on every device, whichever copy came first. Sessions that release 0.1 told apart keep their refs.
 */
function nameParted({ library }: Storage, groups: ReadonlyMap<string, Copy[]>): Map<string, Copy[]> {
  const isSettled = [...groups.keys()].some(isReleasedPartedRef);
  const shown = [...groups.values()].flatMap((copies) => copies.slice(0, 1));
  const named = new Map(groups);
  for (const [ref, copies] of isSettled ? [] : groups) {
    const [best] = copies;
    const namedBefore = best ? partedNames(library, plainRef(best.row)).map(([name]) => name) : [];
    const wanted =
      best &&
      partedName(
        library,
        best,
        shown.filter((other) => other !== best),
      );
    if (!wanted || named.has(wanted) || library.aliases.current(wanted) !== wanted) continue;
    library.renameRef(
      ref,
      wanted,
      copies.map(({ row }) => row.name),
      namedBefore.includes(wanted),
    );
    named.delete(ref);
    named.set(wanted, copies);
  }
  return named;
}

function mergeCopies(storage: Storage, rows: readonly SourceRow[]): void {
  const refs = new Map(
    [...nameParted(storage, groupCopies(storage, rows))].map(([ref, [best]]) => [best?.row.id, ref]),
  );
  const { sources } = storage.index;
  for (const row of rows) {
    const ref = refs.get(row.id) ?? null;
    sources.show(row.id, ref);
    if (ref !== row.ref && rows.length > 1) sources.markRevised(row);
  }
}

/** Works out what a fork copied from its parent. The copies keep their times, so it is dated by when it was made. */
function settleFork({ index, library }: Storage, row: SourceRow): void {
  const { sources, chunks } = index;
  const origin = sources.origin(row.id);
  const { parent, relation, forkedAt } = library.marks.get(sources.get(row.id)?.ref ?? '');
  const parentRef =
    sources.forkedFrom(row.id) ?? (relation === 'fork' || relation === 'continuation' ? parent : undefined);
  const parentRow = parentRef === undefined ? undefined : sources.shown(library.aliases.current(parentRef));
  if (!origin || (!parentRow && forkedAt === undefined)) return;
  const summary = summarise(
    chunks.skeletons(row.id),
    origin.facts,
    parentRow && sources.prompts(parentRow.id),
  );
  const isUndated = summary.ownActivity.length === 0 && summary.facts.createdAt === undefined;
  const madeAt = forkedAt ?? (isUndated ? Math.round(origin.source.modifiedAt) : undefined);
  const times =
    madeAt === undefined
      ? {}
      : {
          createdAt: madeAt,
          updatedAt: Math.max(madeAt, summary.updatedAt ?? Math.round(origin.source.modifiedAt)),
        };
  sources.summarise(row.id, origin, { ...summary, ...times });
}

/** For a session that was given a parent after it had been read. */
export function settleLinked(storage: Storage, ref: string): void {
  const { db, sources } = storage.index;
  db.write(() => {
    const row = sources.shown(ref);
    if (!row) return;
    settleFork(storage, row);
    sources.titles.markChanged(row.id);
  });
  retitle(storage);
}

const BATCH = 50;

export function settleSources(storage: Storage): void {
  const { db, sources } = storage.index;
  const rows = sources.unsettled();
  const inBatches = (work: (row: SourceRow) => void) => {
    for (let at = 0; at < rows.length; at += BATCH) db.write(() => rows.slice(at, at + BATCH).forEach(work));
  };
  const merged = new Set<string>();
  inBatches((row) => {
    if (merged.has(plainRef(row))) return;
    merged.add(plainRef(row));
    mergeCopies(storage, sources.copies(row.agent, row.sessionId ?? ''));
  });
  inBatches((row) => {
    settleFork(storage, row);
    sources.markSettled(row.id);
  });
}
