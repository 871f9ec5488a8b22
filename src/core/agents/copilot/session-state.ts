import path from 'node:path';
import type * as Yaml from 'js-yaml';
import { object, string } from '../../base/json.ts';
import type { Facts } from '../../session/entries.ts';
import type { Source, StoreFormat } from '../agent.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { eventReader } from './reader.ts';

const FOLDER = 'session-state';

function* discover(scan: StoreScan): Iterable<Source> {
  const { files, folders } = scan.list(FOLDER);
  const found = new Set<string>();
  for (const id of folders) {
    const measured = scan.measure([`${FOLDER}/${id}/events.jsonl`, `${FOLDER}/${id}/workspace.yaml`]);
    // A session that was never prompted has no events.
    if (measured.stamp.startsWith(';')) continue;
    found.add(id);
    yield { key: id, id, ...measured };
  }
  // Early versions wrote one flat file, which may remain after it was moved into a folder.
  for (const name of files) {
    const id = /^(.+)\.jsonl$/.exec(name)?.[1];
    if (id && !found.has(id)) yield { key: id, id, ...scan.measure([`${FOLDER}/${name}`]) };
  }
}

function workspaceFacts(yaml = ''): Facts {
  // Loaded here, because every command loads this file and few need the parser.
  const { FAILSAFE_SCHEMA, load }: typeof Yaml = require('js-yaml');
  try {
    const { name, summary, user_named, cwd, branch } = object(load(yaml, { schema: FAILSAFE_SCHEMA }));
    const facts = { cwd: string(cwd), branch: string(branch) };
    const title = string(name) ?? string(summary);
    if (user_named === 'true') return { ...facts, name: title };
    // Its first suggestion is the start of the first prompt, even where that is attached context.
    return { ...facts, suggestedTitle: title?.startsWith('<') ? undefined : title };
  } catch {
    // The events hold all of it but the title.
    return {};
  }
}

export const sessionState: StoreFormat = {
  name: 'session-state',
  root: (env, home) => env.COPILOT_HOME || path.join(home, '.copilot'),
  discover,
  open: (scan, { paths: [events = '', workspace] }) => ({
    logs: [{ path: events, name: 'events.jsonl' }],
    facts: workspace ? workspaceFacts(scan.text(workspace)) : undefined,
  }),
  sideFiles: (scan, { id, paths: [events] }) =>
    scan.walk(`${FOLDER}/${id}`).filter((file) => file !== events && !/\/inuse\.\d+\.lock$/.test(file)),
  reader: eventReader,
};
