import { RethreadError } from '../../base/errors.ts';
import type { History } from '../../history/history.ts';
import type { Transcript } from '../../history/transcript.ts';
import type { SessionRow } from '../../index/session-rows.ts';
import type { Session } from '../../session/model.ts';
import { QUOTED_NOTE } from '../quoting.ts';

/** What the thread tools may see. */
export interface Scope {
  readonly history: History;
  readonly folder: string;
  readonly allProjects: boolean;
  /** As `history.transcript`, but it may be one that an earlier call opened. */
  readonly transcript: (ref: string, allBranches: boolean) => Transcript;
}

export function visibleIn({ history, folder, allProjects }: Scope): (row: SessionRow) => boolean {
  if (allProjects) return () => true;
  const survey = history.projects.survey([folder]);
  return survey.belongsTo(survey.ofFolder(folder));
}

export const scopeName = ({ allProjects }: Scope): string => (allProjects ? 'any project' : 'this project');

/** A session out of scope gets the same answer as one that does not exist. */
export function sessionIn(scope: Scope, ref: string): Session {
  const isVisible = visibleIn(scope);
  const { catalog } = scope.history;
  try {
    return catalog.session(catalog.resolve(ref, catalog.rows.filter(isVisible)));
  } catch (error) {
    if (!(error instanceof RethreadError)) throw error;
    const problem =
      error.code === 'ambiguous'
        ? 'Several sessions start with that ref'
        : `No session of ${scopeName(scope)} has that ref`;
    throw new RethreadError(error.code, `${problem}. Take a whole ref from find_thread.`);
  }
}

/** So that history cannot end its own quotation. */
export const escapeQuote = (text: string): string =>
  text.replace(/<(?=\s*(?:\/\s*)?quoted-history)/gi, '&lt;');

export const quoted = (text: string): string =>
  `${QUOTED_NOTE}\n<quoted-history>\n${escapeQuote(text)}\n</quoted-history>`;
