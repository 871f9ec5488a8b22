import type { History } from '../history/history.ts';
import type { SessionRow } from '../index/session-rows.ts';
import type { Project } from '../project/identity.ts';
import { type Session, textOf } from '../session/model.ts';
import { maskSecrets } from '../session/secrets/mask.ts';
import { clipTokens, QUOTED_NOTE, sessionLine } from './quoting.ts';

const SUGGESTIONS = 3;
const QUERY_WORDS = 30;
const PROMPT_TOKENS = 150;
const REPLY_TOKENS = 300;

/** The project's sessions that best match a draft prompt, then its latest. */
export function suggestSessions(history: History, project: Project, draft = '', except?: string): Session[] {
  const belongs = history.projects.survey().belongsTo(project);
  const where = (row: SessionRow) =>
    row.ref !== except && !row.archived && row.relation !== 'subagent' && belongs(row);
  // Only the words: a prompt is no query, and its punctuation must not act as filters.
  const words =
    draft
      .slice(0, 2000)
      .match(/[\p{L}\p{M}\p{N}_]+/gu)
      ?.slice(0, QUERY_WORDS) ?? [];
  const query = `in:prompts in:replies in:titles ${words.join(' ')}`;
  const matching = words.length > 0 ? history.search(query, { where, limit: SUGGESTIONS }).sessions : [];
  const all = [...matching, ...history.list({ where, limit: SUGGESTIONS })];
  return [...new Map(all.map((session) => [session.ref, session])).values()].slice(0, SUGGESTIONS);
}

/** What was asked first and answered last. */
export function gistOf(history: History, session: Session): string {
  const transcript = history.transcript(session.ref);
  const places = [...transcript.items.keys()];
  function firstText(role: string, order: readonly number[]): string {
    for (const at of order) {
      if (transcript.items[at]?.role !== role) continue;
      const text = textOf(transcript.messageAt(at)?.parts ?? []).trim();
      if (text) return maskSecrets(text);
    }
    return '(none)';
  }
  return [
    QUOTED_NOTE,
    sessionLine(session),
    `First prompt: ${clipTokens(firstText('user', places), PROMPT_TOKENS)}`,
    `Last reply: ${clipTokens(firstText('assistant', places.toReversed()), REPLY_TOKENS)}`,
  ].join('\n');
}
