// Real history with labelled queries. docs/performance.md has the format of the query file.
import fs from 'node:fs';
import path from 'node:path';
import * as z from 'zod';

/** Only these are copied, since the agents' folders also hold credentials. */
const STORES = ['.claude/projects', '.codex/sessions', '.copilot/session-state', '.pi/agent/sessions'];

const QUERIES = z
  .array(z.object({ kind: z.string(), query: z.string(), relevant: z.array(z.string()).min(1) }))
  .min(1);

export type LabelledQuery = z.infer<typeof QUERIES>[number];

export function readQueries(file: string): LabelledQuery[] {
  const parsed = QUERIES.safeParse(JSON.parse(fs.readFileSync(file, 'utf8')));
  if (!parsed.success) throw new Error(`${file} is no list of queries.\n${z.prettifyError(parsed.error)}`);
  return parsed.data;
}

/** The tools get a copy, so that none can write to the real home. */
export function copyStores(realHome: string, home: string): void {
  const stores = STORES.filter((store) => fs.existsSync(path.join(realHome, store)));
  if (stores.length === 0) throw new Error(`${realHome} has none of ${STORES.join(', ')}.`);
  for (const store of stores)
    fs.cpSync(path.join(realHome, store), path.join(home, store), {
      recursive: true,
      dereference: true,
      preserveTimestamps: true,
    });
}
