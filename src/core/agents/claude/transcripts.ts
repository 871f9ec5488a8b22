import path from 'node:path';
import { string } from '../../base/json.ts';
import type { Source, StoreFormat } from '../agent.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { transcriptReader } from './reader.ts';

const TRANSCRIPT = /^(?:agent-)?(.+)\.jsonl$/;

const stemOf = (file: string) => file.slice(0, -'.jsonl'.length);
const metaFileOf = (file: string) => `${stemOf(file)}.meta.json`;
const isSubagentFile = (file: string) => /(?:^|\/)agent-[^/]+\.(?:jsonl|meta\.json)$/.test(file);

export function transcriptsIn(scan: StoreScan, projects: string): Source[] {
  const sources: Source[] = [];
  const add = (file: string, name: string) => {
    const id = TRANSCRIPT.exec(name)?.[1];
    if (id) sources.push(scan.source(file, id, [file]));
  };
  for (const project of scan.list(projects).folders) {
    const folder = `${projects}/${project}`;
    const { files, folders } = scan.list(folder);
    for (const name of files) add(`${folder}/${name}`, name);
    for (const id of folders)
      for (const file of scan.walk(`${folder}/${id}/subagents`))
        if (isSubagentFile(file)) add(file, path.posix.basename(file));
  }
  return sources;
}

export const transcripts: StoreFormat = {
  name: 'transcripts',
  root: (env, home) => env.CLAUDE_CONFIG_DIR || path.join(home, '.claude'),
  discover: (scan) => transcriptsIn(scan, 'projects'),
  open: (scan, { key }) => ({
    logs: [{ path: key }],
    facts: isSubagentFile(key)
      ? {
          suggestedTitle: string(scan.json(metaFileOf(key)).description),
          parent: /([^/]+)\/subagents\//.exec(key)?.[1],
        }
      : undefined,
  }),
  sideFiles(scan, { key, id }) {
    if (isSubagentFile(key)) return [metaFileOf(key)];
    // A subagent's own files are kept with the subagent.
    const own = scan.walk(stemOf(key)).filter((file) => !isSubagentFile(file));
    return own.concat(
      scan.walk(`tasks/${id}`),
      scan.walk(`file-history/${id}`),
      `todos/${id}-agent-${id}.json`,
    );
  },
  reader: transcriptReader,
};
