// Works out, from the originals, what the agent's store must be given to have a session again.
import type { Refusal } from '../agents/agent.ts';
import type { KeptSession, Restoration } from '../agents/continuation.ts';
import { importedMessages } from '../agents/imported.ts';
import { storeKey } from '../agents/stores.ts';
import { StoreScan } from '../agents/toolkit/store-scan.ts';
import type { History, Located } from '../history/history.ts';
import type { KeptFile } from '../library/originals/originals.ts';
import { logName } from '../reading/open-logs.ts';
import type { Runner } from './observe/target.ts';
import type { Intent } from './plan.ts';

const NOTHING: Restoration = { files: [], differences: [] };
const isEmpty = (part: Restoration) => part.files.length === 0 && !part.import;

function keptSession({ storage }: History, located: Located, movedTo?: string): KeptSession | undefined {
  const { source, session, origin, summary } = located;
  const withOriginals = <T>(work: (originals: ReturnType<typeof storage.library.openOriginals>) => T) => {
    const originals = storage.library.openOriginals(source);
    try {
      return work(originals);
    } finally {
      originals.close();
    }
  };
  const snapshot = withOriginals(({ latest }) => latest);
  if (!snapshot) return undefined;
  const contentOf = (file: KeptFile) => () =>
    withOriginals((originals) => originals.bytes(file).read(0, Infinity));
  const logs = snapshot.logs.flatMap((log) => {
    const file = snapshot.files.get(logName(log));
    return file ? [{ ...log, content: contentOf(file) }] : [];
  });
  const logNames = new Set(logs.map(logName));
  const sideFiles = [...snapshot.files]
    .filter(([name]) => !logNames.has(name))
    .map(([, file]) => ({ path: file.path, content: contentOf(file) }));
  return { id: session.id, format: origin.store.format, facts: summary.facts, movedTo, logs, sideFiles };
}

/** The sessions whose files this one's are incomplete without, and that the same store has lost too. */
function relatives(
  history: History,
  located: Located,
  withSubagents: boolean,
): { ancestors: Located[]; subagents: Located[] } {
  const { catalog } = history;
  const isLost = ({ session, origin }: Located) =>
    session.sourceGone && storeKey(origin.store) === storeKey(located.origin.store);
  const bases = new Set(located.origin.logs.filter(({ limit }) => limit !== undefined).map(logName));
  const lineage = new Set<string>();
  for (
    let row = catalog.find(located.session.parent ?? '');
    row && !lineage.has(row.ref);
    row = catalog.find(row.parent ?? '')
  )
    lineage.add(row.ref);
  // A set visits what is added while it is walked, so this reaches subagents of subagents.
  const family = new Set(withSubagents ? [located.session.ref] : []);
  for (const ref of family)
    for (const row of catalog.rows)
      if (row.parent === ref && row.relation === 'subagent') family.add(row.ref);
  const lost = (refs: readonly string[]) => refs.map((ref) => history.locate(ref)).filter(isLost);
  return {
    ancestors: lost([...lineage].reverse()).filter(({ origin }) =>
      origin.logs.some((log) => log.limit === undefined && bases.has(logName(log))),
    ),
    subagents: lost([...family].slice(1)),
  };
}

export interface Restorations {
  readonly root: string;
  /** In the order of delivery. */
  readonly parts: readonly Restoration[];
  readonly own: Restoration;
}

/** Undefined if the store has the session and all that it needs. Lost subagents alone never hold up a resume. */
export function restorationsOf(
  history: History,
  located: Located,
  runner: Runner,
  { action }: Pick<Intent, 'action'>,
): Restorations | Refusal | undefined {
  const { session, origin, summary } = located;
  const { agent, destination, target } = runner;
  const store = new StoreScan(origin.store.root);
  const withSubagents = session.sourceGone || action === 'put-back';
  if (!withSubagents && !origin.logs.some(({ isBase }) => isBase) && !session.parent) return undefined;
  const movedTo = summary.facts.cwd === destination.cwd || !session.sourceGone ? undefined : destination.cwd;
  const restore = (one: Located, folder?: string): Restoration | Refusal => {
    const kept = keptSession(history, one, folder);
    const lost = `${target.label} no longer has this session`;
    if (!kept) return { refused: `${lost}, and its originals were not kept.` };
    if (kept.format === importedMessages.name)
      return {
        refused: `This session was imported without its originals, so ${target.label} cannot be given it back.`,
      };
    const needed = one.session.sourceGone
      ? kept
      : { ...kept, sideFiles: [], logs: kept.logs.filter(({ isBase }) => isBase) };
    if (needed.logs.length === 0) return NOTHING;
    const restoration = session.promptsOnly
      ? undefined
      : agent?.continuation?.putBack?.(needed, store, destination);
    return restoration ?? { refused: `${lost}, and Rethread cannot put it back there.` };
  };
  const wanted = restore(located, movedTo);
  if ('refused' in wanted && session.sourceGone) return wanted;
  const own = 'refused' in wanted ? NOTHING : wanted;
  const isWhole = isEmpty(own) && !session.sourceGone;
  if (isWhole && !withSubagents) return undefined;

  const { ancestors, subagents } = relatives(history, located, withSubagents);
  // An ancestor's own originals are whole, and the first file under a path is the one that stays.
  const parts = [
    ...(isWhole ? [] : ancestors.map((one) => restore(one))),
    own,
    ...subagents.map((one) => restore(one, movedTo)),
  ].filter((part) => 'files' in part);
  return isWhole && parts.every(isEmpty) ? undefined : { root: store.root, own, parts };
}
