// Works out, from the originals, what the agent's store must be given to have a session again.
import type { Refusal } from '../agents/agent.ts';
import type { Restoration } from '../agents/continuation.ts';
import { importedMessages } from '../agents/imported.ts';
import { type Store, storeKey } from '../agents/stores.ts';
import { StoreScan } from '../agents/toolkit/store-scan.ts';
import { type Restorable, restorable } from '../history/agent-files.ts';
import type { History, Located } from '../history/history.ts';
import { logName } from '../reading/open-logs.ts';
import type { Runner } from './observe/target.ts';
import type { Intent } from './plan.ts';

const NOTHING: Restoration = { files: [], differences: [] };
const isEmpty = (part: Restoration) => part.files.length === 0 && !part.import;

const REJOINED = `It gets back the messages that its file lost by being cut short. --revision puts back one state exactly.`;

const differencesOf = ({ isRejoined, damaged }: Restorable) => [
  ...(isRejoined ? [REJOINED] : []),
  ...damaged.map((file) => `${file} is left out, because its kept copy is damaged.`),
];

/** The sessions whose files this one's are incomplete without, and that the same store has lost too. */
function relatives(
  history: History,
  located: Located,
  withSubagents: boolean,
): { ancestors: Located[]; subagents: Located[] } {
  const { catalog } = history;
  // Mirrors from several machines are put back in one store.
  const placeOf = (store: Store) => storeKey(store.device ? { ...store, device: 'any' } : store);
  const isLost = ({ session, origin }: Located) =>
    session.sourceGone && placeOf(origin.store) === placeOf(located.origin.store);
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
  { action, revision }: Pick<Intent, 'action' | 'revision'>,
): Restorations | Refusal | undefined {
  const { session, origin, summary } = located;
  const { agent, destination, target } = runner;
  const store = new StoreScan(origin.store.root);
  const withSubagents = session.sourceGone || action === 'put-back';
  if (!withSubagents && !origin.logs.some(({ isBase }) => isBase) && !session.parent) return undefined;
  const isShortened = () => restorable(history, located.source)?.isRejoined;
  if (action === 'put-back' && !session.sourceGone && (revision !== undefined || isShortened())) {
    const file = store.resolve(origin.source.paths[0] ?? '');
    const place = origin.logs.some(({ shape }) => shape === 'rows')
      ? `Delete it in ${target.label}`
      : `Move ${file} away`;
    return {
      refused: `${target.label} has another revision of this session, and Rethread replaces nothing there. ${place}, and put it back again.`,
    };
  }
  const movedTo = summary.facts.cwd === destination.cwd || !session.sourceGone ? undefined : destination.cwd;
  const restore = (one: Located, folder?: string): Restoration | Refusal => {
    const files = restorable(history, one.source, one === located ? revision : undefined);
    const lost = `${target.label} no longer has this session`;
    if (!files) return { refused: `${lost}, and its originals were not kept.` };
    const { logs, sideFiles } = files;
    const { facts } = one.summary;
    const kept = {
      id: one.session.id,
      format: one.origin.store.format,
      facts,
      movedTo: folder,
      logs,
      sideFiles,
    };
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
    if (!restoration) return { refused: `${lost}, and Rethread cannot put it back there.` };
    if ('refused' in restoration || !one.session.sourceGone) return restoration;
    return { ...restoration, differences: [...restoration.differences, ...differencesOf(files)] };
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
