import path from 'node:path';
import { string } from '../../base/json.ts';
import type { Source, StoreFormat } from '../agent.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { transcriptReader } from './reader.ts';

const TRANSCRIPT = /^(agent-)?(.+)\.jsonl$/;
const isSubagentFile = (file: string) => /(?:^|\/)agent-[^/]+\.(?:jsonl|meta\.json)$/.test(file);

function* discover(scan: StoreScan): Iterable<Source> {
  for (const project of scan.list('projects').folders) {
    const folder = `projects/${project}`;
    const { files, folders } = scan.list(folder);
    const subagents = folders.flatMap((id) => scan.walk(`${folder}/${id}/subagents`)).filter(isSubagentFile);
    for (const file of [...files.map((name) => `${folder}/${name}`), ...subagents]) {
      const id = TRANSCRIPT.exec(file.slice(file.lastIndexOf('/') + 1))?.[2];
      if (id) yield { key: file, id, ...scan.measure([file]) };
    }
  }
}

export const transcripts: StoreFormat = {
  name: 'transcripts',
  root: (env, home) => env.CLAUDE_CONFIG_DIR || path.join(home, '.claude'),
  discover,
  open(scan, { key, id }) {
    const stem = key.slice(0, -'.jsonl'.length);
    if (isSubagentFile(key)) {
      const meta = `${stem}.meta.json`;
      return {
        logs: [{ path: key }],
        sideFiles: () => [meta],
        facts: {
          suggestedTitle: string(scan.json(meta).description),
          parent: /([^/]+)\/subagents\//.exec(key)?.[1],
        },
      };
    }
    const sideFiles = () => [
      // A subagent's own files are kept with the subagent.
      ...scan.walk(stem).filter((file) => !isSubagentFile(file)),
      ...scan.walk(`tasks/${id}`),
      ...scan.walk(`file-history/${id}`),
      `todos/${id}-agent-${id}.json`,
    ];
    return { logs: [{ path: key }], sideFiles };
  },
  reader: transcriptReader,
};
