// A session is a folder with `state.json`, and a folder for its main agent and for each subagent.
import path from 'node:path';
import { object, string, time } from '../../base/json.ts';
import type { Facts } from '../../session/entries.ts';
import type { Source, StoreFormat } from '../agent.ts';
import type { StoreScan } from '../toolkit/store-scan.ts';
import { MAIN_AGENT, reader, subagentId } from './reader.ts';

function* discover(scan: StoreScan): Iterable<Source> {
  for (const project of scan.list('sessions').folders) {
    // Such folders hold the agent's own bookkeeping.
    if (project.startsWith('.')) continue;
    for (const session of scan.list(`sessions/${project}`).folders) {
      const folder = `sessions/${project}/${session}`;
      for (const agent of scan.list(`${folder}/agents`).folders) {
        const log = `${folder}/agents/${agent}/wire.jsonl`;
        const id = agent === MAIN_AGENT ? session : subagentId(session, agent);
        if (scan.stat(log)) yield scan.source(log, id, [log, `${folder}/state.json`]);
      }
    }
  }
}

function placeOf({ key }: Source) {
  const [, project, session = '', , agent = ''] = key.split('/');
  return { folder: `sessions/${project}/${session}`, session, agent };
}

function factsOf(scan: StoreScan, source: Source): Facts {
  const { folder, session, agent } = placeOf(source);
  const state = scan.json(`${folder}/state.json`);
  const cwd = string(state.cwd ?? state.workDir ?? object(state.custom).cwd);
  if (agent !== MAIN_AGENT) {
    const caller = string(object(object(state.agents)[agent]).parentAgentId) ?? MAIN_AGENT;
    return {
      cwd,
      parent: caller === MAIN_AGENT ? session : subagentId(session, caller),
      relation: 'subagent',
    };
  }
  const parent = string(state.forkedFrom);
  return {
    cwd,
    // A title of any other kind is only the start of the first prompt.
    name: state.titleKind === 'custom' || state.isCustomTitle === true ? string(state.title) : undefined,
    suggestedTitle: state.titleKind === 'generated' ? string(state.title) : undefined,
    parent,
    relation: parent ? 'fork' : undefined,
    createdAt: time(state.createdAt),
    archived: state.archived === true,
  };
}

function sideFiles(scan: StoreScan, source: Source): string[] {
  const { folder, agent } = placeOf(source);
  const own = scan.walk(`${folder}/agents/${agent}`).filter((file) => file !== source.key);
  return agent === MAIN_AGENT ? [`${folder}/state.json`, ...own] : own;
}

export const sessionFolders: StoreFormat = {
  name: 'session-folders',
  root: (env, home) => env.KIMI_CODE_HOME || path.join(home, '.kimi-code'),
  discover,
  open: (scan, source) => ({ logs: [{ path: source.key }], facts: factsOf(scan, source) }),
  sideFiles,
  reader,
};
