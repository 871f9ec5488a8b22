import { string } from '../../base/json.ts';
import type { Source, SourceContents, StoreFormat } from '../agent.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { transcriptReader } from './reader.ts';

// Other logs lie beside a transcript, as `<id>.<kind>.jsonl`.
const TRANSCRIPT = /\/chats\/(archive\/)?([^/.]+)\.jsonl$/;
const SUBAGENT = /[\\/]subagents[\\/]([^\\/]+)[\\/]agent-([^\\/]+)\.jsonl$/;

export const isSubagentFile = (file: string): boolean => SUBAGENT.test(file);

function* discover(scan: StoreScan): Iterable<Source> {
  for (const project of scan.list('projects').folders) {
    const folder = `projects/${project}`;
    const seen = new Set<string>();
    for (const file of scan.walk(`${folder}/chats`, 1)) {
      const [, archive, id] = TRANSCRIPT.exec(file) ?? [];
      if (!id || seen.has(id)) continue;
      seen.add(id);
      const measured = scan.measure([file]);
      const stamp = measured.stamp + (archive ?? '');
      yield { key: `${folder}/${id}`, id, ...measured, stamp, facts: { archived: archive !== undefined } };
    }
    for (const file of scan.walk(`${folder}/subagents`, 1)) {
      const [, parent, id] = SUBAGENT.exec(file) ?? [];
      if (id) yield { key: file, id, ...scan.measure([file]), facts: { parent, relation: 'subagent' } };
    }
  }
}

const stemOf = (file: string) => file.slice(0, -'.jsonl'.length);
const metaFileOf = (file: string) => `${stemOf(file)}.meta.json`;

function open(scan: StoreScan, { id, paths: [file = ''] }: Source): SourceContents {
  if (!isSubagentFile(file)) return { logs: [{ path: file, name: `${id}.jsonl` }] };
  return {
    logs: [{ path: file }],
    facts: { suggestedTitle: string(scan.json(metaFileOf(file)).description) },
  };
}

function sideFiles(scan: StoreScan, { id, paths: [file = ''] }: Source): string[] {
  if (isSubagentFile(file)) return [metaFileOf(file)];
  return [
    `${stemOf(file)}.worktree.json`,
    `${stemOf(file)}.ledger.jsonl`,
    `todos/${id}.json`,
    `plans/${id}.md`,
    ...scan.walk(`file-history/${id}`),
  ];
}

export const transcriptsFormat = (root: StoreFormat['root']): StoreFormat => ({
  name: 'transcripts',
  root,
  discover,
  open,
  sideFiles,
  reader: transcriptReader,
});
