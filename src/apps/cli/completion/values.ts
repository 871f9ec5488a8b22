import { agentNameOf } from '../../../core/agents/profiles.ts';
import type { History } from '../../../core/history/history.ts';
import { removedRefs } from '../../../core/history/organise/readd.ts';
// The candidates that come from the history and the settings.
import type { SessionRow } from '../../../core/index/session-rows.ts';
import { idOfRef } from '../../../core/session/refs.ts';
import { withHistory } from '../open-history.ts';
import type { Candidate, Slot } from './candidates.ts';

const MOST_SESSIONS = 40;

/** The commands that apply to only some sessions. */
const TAKES: Readonly<Record<string, (row: SessionRow) => boolean>> = {
  unfavorite: ({ favorite }) => favorite,
  unarchive: ({ archived }) => archived,
  'put-back': ({ gone }) => gone,
};

/** Latest first. A word that starts no ref may be the start of an id. */
function sessions(history: History, { command, word }: Slot): Candidate[] {
  const isIdBegun = !/^(?:[^:]*:)?$/.test(word);
  const all: Candidate[] =
    command === 're-add'
      ? removedRefs(history).map((value) => ({ value }))
      : history.catalog.rows
          .filter(TAKES[command] ?? (({ relation }) => isIdBegun || relation !== 'subagent'))
          .map(({ ref, title }) => ({ value: ref, description: title }));
  const starting = (among: Candidate[]) => among.filter(({ value }) => value.startsWith(word));
  let found = starting(all);
  if (found.length === 0) found = starting(all.map((one) => ({ ...one, value: idOfRef(one.value) })));
  // A shell types what all candidates start with. With both ends of the rest, that is true of every match.
  const rest = found.slice(MOST_SESSIONS).sort((a, b) => (a.value < b.value ? -1 : 1));
  return [...found.slice(0, MOST_SESSIONS), ...rest.slice(0, 1), ...rest.slice(1).slice(-1)];
}

const profiles = (history: History): Candidate[] =>
  history.profiles.map(({ name, agent }) => ({ value: name, description: agent?.label }));

function agentFilters(history: History, { word }: Slot): Candidate[] {
  const names = new Set(history.profiles.map(agentNameOf));
  return word.startsWith('agent:') ? Array.from(names, (name) => ({ value: `agent:${name}` })) : [];
}

const BY_PLACEHOLDER: Readonly<Record<string, typeof sessions>> = {
  ref: sessions,
  agent: profiles,
  query: agentFilters,
  filters: agentFilters,
};

/** From the index as it is: a key press must not wait for a refresh. */
export async function valuesFor(slot: Slot): Promise<Candidate[]> {
  const find = BY_PLACEHOLDER[slot.placeholder ?? ''];
  return find ? withHistory({ refresh: false }, (history) => find(history, slot)) : [];
}
