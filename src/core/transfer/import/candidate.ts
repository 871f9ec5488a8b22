// Turns a session of the file into a source of this machine, and reads it as a refresh would.
import fs from 'node:fs';
import type { Source, StoreFormat } from '../../agents/agent.ts';
import { findAgent } from '../../agents/agents.ts';
import { importedMessages } from '../../agents/imported.ts';
import { isGenerated, ownPaths } from '../../agents/own-paths.ts';
import { expectedStores, type Store } from '../../agents/stores.ts';
import { StoreScan } from '../../agents/toolkit/store-scan.ts';
import { time } from '../../base/json.ts';
import { type History, storageOf } from '../../history/history.ts';
import { conversationPassages, type Passage } from '../../index/text/passages.ts';
import { isSamePlace } from '../../ingest/moved-stores.ts';
import { firstCheckpoint, type OpenLog, skeletonOfChunk, readChunks } from '../../reading/chunks.ts';
import { logName } from '../../reading/open-logs.ts';
import type { ChunkSkeleton, MessageEntry } from '../../session/entries.ts';
import { FieldReader } from '../../session/stub-fields.ts';
import { type Summary, summarise } from '../../session/summary.ts';
import type { ExportedOriginals, ExportedRevision, ExportEntry } from '../export/schema.ts';
import type { State } from '../states.ts';
import { Fault } from './fault.ts';
import type { Spool } from './spool.ts';

interface Reading {
  readonly summary: Summary;
  /** Only if a session here has its id, to compare with. It may take hundreds of megabytes. */
  readonly said: readonly Passage[];
  readonly entryCount: number;
  readonly lastMessage?: MessageEntry;
}

export interface Candidate extends Reading {
  readonly store: Store;
  readonly key: string;
  /** Oldest first. */
  readonly states: readonly State[];
  /** The last of them that has a conversation, which is the one shown. */
  readonly latest: State;
  /** Files that came with it, but that its agent does not keep with a session. */
  readonly leftOut: readonly string[];
}

export interface Arrival {
  readonly entry: ExportEntry;
  readonly spool: Spool;
  readonly where: string;
}

const STAMP = 'imported';

function read(
  history: History,
  { session }: ExportEntry,
  { reader }: StoreFormat,
  { source, logs, facts }: State,
): Reading {
  const storage = storageOf(history);
  const isCompared = storage.index.sources.copies(session.agent, session.id).length > 0;
  const [skeletons, said]: [ChunkSkeleton[], Passage[][]] = [[], []];
  let lastMessage: MessageEntry | undefined;
  for (const { chunk, ...decoded } of readChunks(reader, logs, firstCheckpoint(reader, source), 'skeleton')) {
    skeletons.push(skeletonOfChunk(decoded, skeletons));
    lastMessage = decoded.entries.findLast((entry) => entry.kind === 'message') ?? lastMessage;
    if (isCompared) said.push(conversationPassages(decoded.entries, chunk.position));
  }
  return {
    summary: summarise(skeletons, facts),
    said: said.flat(),
    entryCount: countEntries(skeletons),
    lastMessage,
  };
}

export const countEntries = (skeletons: readonly ChunkSkeleton[]): number =>
  skeletons.reduce((sum, { stubs }) => sum + new FieldReader(stubs).entryCount(), 0);

export function fromMessages(history: History, { entry, spool }: Arrival): Candidate {
  const { session } = entry;
  const { agent, id, parent, relation } = session;
  // An export that has only the total has it counted after the last message.
  const usage = entry.usage ?? (session.tokens ? [{ time: session.updatedAt, tokens: session.tokens }] : []);
  const bytes = spool.records(usage.map((one) => ({ ...one, time: time(one.time) })));
  const updatedAt = time(session.updatedAt);
  const isOwnParent = parent?.startsWith(`${agent}:`);
  const state: State = {
    source: { key: id, id, stamp: STAMP, modifiedAt: updatedAt ?? 0, size: bytes.size, paths: [] },
    logs: [{ info: { path: 'messages.jsonl', shape: 'extract' }, bytes }],
    sideFiles: [],
    facts: {
      cwd: session.cwd ?? undefined,
      suggestedTitle: session.title,
      branch: session.branch ?? undefined,
      model: session.model ?? undefined,
      parent: isOwnParent ? parent?.slice(agent.length + 1) : undefined,
      relation: (isOwnParent && relation) || undefined,
      createdAt: time(session.createdAt),
      updatedAt,
      scripted: session.scripted,
      promptsOnly: session.promptsOnly,
    },
  };
  const root = storageOf(history).library.originalsFolder;
  // A fork of it goes where this machine's agent looks.
  const env = storeHere(history, agent, findAgent(agent)?.formats[0]?.name)?.env ?? {};
  const store = { agent, format: importedMessages.name, root, profile: agent, env };
  return {
    store,
    key: id,
    states: [state],
    latest: state,
    leftOut: [],
    ...read(history, entry, importedMessages, state),
  };
}

function stateOf({ spool, where }: Arrival, key: string, revision: ExportedRevision): State {
  const files = new Map(revision.files.map((file) => [logName(file), file]));
  const logs = revision.logs.map((info) => {
    const file = files.get(logName(info));
    if (file?.path !== info.path) throw new Fault(where, `lacks the content of ${info.path}`);
    return { info, bytes: spool.bytes(file, where) };
  });
  for (const log of revision.logs) files.delete(logName(log));
  const size = logs.reduce((sum, { bytes }) => sum + bytes.size, 0);
  const source: Source = { ...revision.source, key: revision.source.key ?? key, stamp: STAMP, size };
  const sideFiles = Array.from(files.values(), (file) => ({
    info: { path: file.path },
    bytes: spool.bytes(file, where),
  }));
  return { source, facts: revision.facts, keptAt: revision.keptAt, logs, sideFiles };
}

/** Where this machine's agent keeps sessions. Nothing of the file goes into it. */
function storeHere({ profiles, env, refresher }: History, agent: string, format?: string): Store | undefined {
  const store = expectedStores(profiles, env).find((one) => one.profile === agent && one.format === format);
  if (!store || !fs.existsSync(store.root)) return store;
  const found = { ...store, root: fs.realpathSync.native(store.root) };
  return { ...found, namedAs: refresher.stores().find((known) => isSamePlace(known, found))?.namedAs };
}

export function fromOriginals(
  history: History,
  arrival: Arrival,
  originals: ExportedOriginals,
  scratch: string,
): Candidate {
  const { entry, spool, where } = arrival;
  const { agent } = entry.session;
  const format = findAgent(agent)?.formats.find(({ name }) => name === originals.format);
  const store = storeHere(history, agent, originals.format);
  if (!format || !store)
    throw new Fault(
      where,
      `is in the "${originals.format}" format of ${agent}, which this Rethread cannot read`,
    );

  const allowed = new Set<string>();
  let checkedLayout = '';
  const states = originals.revisions.map((revision) => {
    const state = stateOf(arrival, originals.key, revision);
    const layout = JSON.stringify([
      revision.logs,
      revision.source.id,
      revision.source.key,
      revision.files.map((file) => file.path),
    ]);
    if (layout === checkedLayout) return state;
    checkedLayout = layout;
    fs.rmSync(scratch, { recursive: true, force: true });
    const generated = new Set(revision.logs.filter(isGenerated).map((log) => log.path));
    for (const file of revision.files) if (!generated.has(file.path)) spool.extract(file, scratch, where);
    const paths = ownPaths(format, state.source, revision.logs, new StoreScan(scratch));
    if (!paths)
      throw new Fault(
        where,
        `has logs where ${agent} keeps no session: ${revision.logs.map((log) => log.path).join(', ')}`,
      );
    paths.forEach((file) => allowed.add(file));
    return state;
  });
  let [at, reading]: [number, Reading?] = [states.length];
  while (at > 0 && !reading?.summary.messageCount) reading = read(history, entry, format, states[--at]!);
  const latest = states[at];
  if (!latest || !reading) throw new Fault(where, 'has no revision');
  reading.summary.outputFiles.forEach((file) => allowed.add(file));
  const isAllowed = ({ info }: OpenLog) => allowed.has(info.path);
  const own = states.map((state) => ({ ...state, sideFiles: state.sideFiles.filter(isAllowed) }));
  return {
    store,
    key: originals.key,
    states: own,
    latest: own[at] ?? latest,
    leftOut: latest.sideFiles.filter((file) => !isAllowed(file)).map(({ info }) => info.path),
    ...reading,
  };
}
