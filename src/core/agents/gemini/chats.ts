import { fileBytes } from '../../base/bytes.ts';
import { object, string } from '../../base/json.ts';
import { sha256 } from '../../base/sha256.ts';
import type { Facts } from '../../session/entries.ts';
import type { Source, SourceContents, StoreFormat } from '../agent.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { chatReader } from './reader.ts';

const CHAT = /^(session-.+|[^/]+\/[^/]+)\.jsonl?$/;
const HASH = /^[\da-f]{64}$/;
const IMPORT_NAME = /^session-\d{13}-/;
const IMPORTED_FROM = /"Imported session from [^"]*\/(tmp\/[\w-]+\/chats\/session-[\w-]+\.jsonl?)"/;
const HEAD_SIZE = 1 << 16;

/** No chat names its folder. A project's is named by a slug, or in early versions by a hash of the path. */
function projectFolders(scan: StoreScan): { name: string; cwd?: string }[] {
  const registered = Object.entries(object(scan.json('projects.json').projects));
  const bySlug = new Map(registered.map(([cwd, slug]) => [slug, cwd]));
  const names = scan.list('tmp').folders;
  const marked = (name: string) => string(scan.text(`tmp/${name}/.project_root`)?.trim());
  const slugs = names
    .filter((name) => !HASH.test(name))
    .map((name) => ({ name, cwd: marked(name) ?? bySlug.get(name) }));
  const hashes = names.filter((name) => HASH.test(name));
  if (hashes.length === 0) return slugs;
  const known = [...bySlug.values(), ...slugs.flatMap(({ cwd }) => cwd ?? [])];
  const byHash = new Map(known.map((cwd) => [sha256(cwd), cwd]));
  return [...slugs, ...hashes.map((name) => ({ name, cwd: marked(name) ?? byHash.get(name) }))];
}

function* discover(scan: StoreScan): Iterable<Source> {
  // Migrations leave the old copy behind: a hash folder beside a slug's, a document beside its log.
  const seen = new Set<string>();
  for (const { name, cwd } of projectFolders(scan)) {
    const folder = `tmp/${name}/chats`;
    const files = new Set(scan.walk(folder, 1));
    for (const file of files) {
      const stem = CHAT.exec(file.slice(folder.length + 1))?.[1];
      const identity = `${cwd ?? name}\n${stem}`;
      if (!stem || files.has(`${file}l`) || seen.has(identity)) continue;
      seen.add(identity);
      const [id = stem, parent] = stem.split('/').reverse();
      const measured = scan.measure([file]);
      const facts: Facts = parent ? { cwd, parent, relation: 'subagent' } : { cwd };
      yield { key: `${folder}/${stem}`, id, ...measured, stamp: measured.stamp + (cwd ?? ''), facts };
    }
  }
}

function head(scan: StoreScan, file: string | undefined): string {
  if (!file || !scan.stat(file)) return '';
  const bytes = fileBytes(scan.resolve(file));
  try {
    return bytes.read(0, HEAD_SIZE).toString();
  } finally {
    bytes.close();
  }
}

/** `--session-file` forks a session, and records only the path of its file. */
function forkFacts(scan: StoreScan, file: string): Facts {
  const origin = IMPORTED_FROM.exec(head(scan, file))?.[1];
  const parent = /"sessionId": ?"([^"]+)"/.exec(head(scan, origin))?.[1];
  return parent ? { parent, relation: 'fork' } : {};
}

const open = (scan: StoreScan, { id, paths: [file = ''] }: Source): SourceContents => ({
  logs: [{ path: file, shape: file.endsWith('.json') ? 'document' : 'lines' }],
  facts: IMPORT_NAME.test(id) ? forkFacts(scan, file) : undefined,
});

function sideFiles(scan: StoreScan, { key, id }: Source): string[] {
  const project = key.split('/', 2).join('/');
  // A file's name ends with the start of its session's id.
  const shortId = id.startsWith('session-') ? id.slice(-8) : id;
  const filesUnder = (folder: string, prefix: string) =>
    scan
      .list(folder)
      .folders.filter((name) => name.startsWith(prefix))
      .flatMap((name) => scan.walk(`${folder}/${name}`));
  return [
    `${project}/.project_root`,
    ...filesUnder(project, shortId),
    ...filesUnder(`${project}/tool-outputs`, `session-${shortId}`),
  ];
}

/** Chats under `tmp/` of a root, as logs of operations or, from earlier versions, as documents. */
export const chatsFormat = (name: string, root: StoreFormat['root']): StoreFormat => ({
  name,
  root,
  discover,
  open,
  sideFiles,
  reader: chatReader,
});
