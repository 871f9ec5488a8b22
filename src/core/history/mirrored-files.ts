// Another device's session is put back only with the files that its agent would keep for it, as an import's is.
import fs from 'node:fs';
import path from 'node:path';
import { isGenerated, ownPaths } from '../agents/own-paths.ts';
import { StoreScan } from '../agents/toolkit/store-scan.ts';
import { RethreadError } from '../base/errors.ts';
import { PORTABLE_PATH } from '../base/paths.ts';
import { createPrivateFile } from '../base/private-files.ts';
import type { KeptRevision } from '../ingest/revisions.ts';
import type { Storage } from '../ingest/storage.ts';

/** `logs` give the content that is to be put back. */
export function ownPathsOfMirror(
  { index, library }: Storage,
  { row, reader, snapshot }: KeptRevision,
  logs: readonly { readonly path: string; readonly content: () => Buffer }[],
): Set<string> {
  const ref = `${row.agent}:${row.sessionId}`;
  const scan = new StoreScan(path.join(library.local.sessionFolder(ref), `layout-${crypto.randomUUID()}`));
  const generated = new Set(snapshot.logs.filter(isGenerated).map((log) => log.path));
  const files = [...snapshot.files.values()]
    .map((file) => file.path)
    .filter((file) => PORTABLE_PATH.test(file));
  try {
    for (const file of files) if (!generated.has(file)) createPrivateFile(scan.resolve(file));
    for (const log of logs)
      if (files.includes(log.path) && !generated.has(log.path))
        fs.writeFileSync(scan.resolve(log.path), log.content());
    const own = ownPaths(reader.format, snapshot.source, snapshot.logs, scan);
    if (!own) throw new RethreadError('refused', `${ref} has logs where ${row.agent} keeps no session.`);
    const output = index.sources.summary(row.id)?.outputFiles ?? [];
    return new Set(files.filter((file) => own.has(file) || output.includes(file)));
  } finally {
    fs.rmSync(scan.root, { recursive: true, force: true });
  }
}
