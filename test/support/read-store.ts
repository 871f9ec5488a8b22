import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { StoreScan } from '../../src/core/agents/toolkit/store-scan.ts';
import { conversationPassages } from '../../src/core/index/text/passages.ts';
import { decodeChunk, firstCheckpoint, skeletonOfChunk, readChunks } from '../../src/core/reading/chunks.ts';
import { openLog } from '../../src/core/reading/open-logs.ts';
import { assembleMessage } from '../../src/core/session/assemble.ts';
import { textOf } from '../../src/core/session/model.ts';
import { foldSkeleton } from '../../src/core/session/skeleton.ts';
import { summarise } from '../../src/core/session/summary.ts';

/** What the first stage of a refresh takes from a chunk. */
export const outlined = (decoded) => [
  skeletonOfChunk(decoded, []),
  conversationPassages(decoded.entries, 0),
  decoded.records,
  decoded.state,
];

/** Fails unless the byte-level shortcuts give what the plain parse gives. */
export function expectSameWhenSkimmed(reader, from, shape, data) {
  const plain = decodeChunk({ ...reader, skim: undefined }, from, shape, data);
  assert.deepEqual(outlined(decodeChunk(reader, from, shape, data, 'skeleton')), outlined(plain));
  assert.deepEqual(decodeChunk(reader, from, shape, data, 'whole'), plain);
}

/** Reads every record as a chunk of its own, so that nothing but the reader's state carries over. */
function* readRecordByRecord(reader, logs, from) {
  let { state } = from;
  for (const [logIndex, { info, bytes }] of logs.entries()) {
    const whole = bytes.read(0, bytes.size);
    const pieces =
      info.shape === 'document' ? [whole.toString('latin1')] : whole.toString('latin1').split(/(?<=\n)/);
    if (reader.skim) expectSameWhenSkimmed(reader, { ...from, logIndex, state }, info.shape, whole);
    let record = 0;
    for (const piece of pieces) {
      const decoded = decodeChunk(
        reader,
        { ...from, logIndex, record, state },
        info.shape,
        Buffer.from(piece, 'latin1'),
      );
      record += decoded.records;
      state = JSON.stringify(decoded.state);
      yield decoded;
    }
  }
}

function readSource(format, scan, source, read) {
  const contents = format.open(scan, source);
  const logs = contents.logs.map((log) => openLog(scan, log));
  const chunks = [...read(format.reader, logs, firstCheckpoint(format.reader, source))];
  for (const log of logs) log.bytes.close();
  const skeletons = [];
  for (const chunk of chunks) skeletons.push(skeletonOfChunk(chunk, skeletons));
  const entries = chunks.flatMap((chunk) => chunk.entries);
  const all = foldSkeleton(skeletons.map(({ stubs }) => stubs)).messages.map((message) =>
    assembleMessage(message, (position) => entries[position]),
  );
  const messages = all.filter((message) => !message.branch);
  const said = (role) =>
    messages
      .filter((message) => message.role === role)
      .map((message) => textOf(message.parts))
      .filter(Boolean);
  const summary = summarise(skeletons, { ...source.facts, ...contents.facts });
  return {
    ...summary,
    id: summary.facts.id ?? source.id,
    format: format.name,
    messages,
    usage: entries.filter(({ kind }) => kind === 'usage'),
    otherMessages: all.filter((message) => message.branch),
    parts: messages.flatMap((message) => message.parts),
    prompts: said('user'),
    replies: said('assistant'),
    sideFiles: format.sideFiles?.(scan, source) ?? [],
  };
}

/** The fuzz trials start from every store that the readers' own tests make. */
function saveAsSeed(agent, format, root) {
  const seeds = process.env.RETHREAD_TEST_SEEDS;
  if (!seeds) return;
  const folder = path.join(seeds, agent.name, format.name);
  fs.mkdirSync(folder, { recursive: true });
  fs.cpSync(root, fs.mkdtempSync(`${folder}/`), { recursive: true });
}

/** Every source that an agent has in a home, read without an index. Fails if reading in steps gives anything else. */
export function readStore(agent, home, env = {}) {
  const full = { HOME: home, ...env };
  const stores = agent.formats.flatMap((format) =>
    [format.root(full, home), ...(format.otherRoots?.(full, home) ?? [])].map((root) => ({ format, root })),
  );
  return stores.flatMap(({ format, root }) => {
    const scan = new StoreScan(root);
    const sources = [...format.discover(scan)];
    if (sources.length > 0) saveAsSeed(agent, format, scan.root);
    return sources.map((source) => {
      const whole = readSource(format, scan, source, readChunks);
      const inSteps = readSource(format, scan, source, readRecordByRecord);
      if (
        JSON.stringify([whole.messages, whole.tokens, whole.title]) !==
        JSON.stringify([inSteps.messages, inSteps.tokens, inSteps.title])
      ) {
        throw new Error(`${source.key} reads differently in steps`);
      }
      return whole;
    });
  });
}
