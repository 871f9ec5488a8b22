// Describes the new session of a fork or handoff. Planning does so without the turns, carrying out with them.
import path from 'node:path';
import type { NewSession, Written } from '../agents/continuation.ts';
import type { Session } from '../session/model.ts';
import { maskSession } from '../session/secrets/mask.ts';
import type { Runner } from './observe/target.ts';

/** Stands in a command for an id that the agent's import has yet to pick. */
const UNKNOWN_ID = 'NEW_ID';

export const newSessionOf = (from: Session, id: string): NewSession => ({
  id,
  title: maskSession(from).title,
});

/** The arguments that open a session once it is written. */
export function openingArgs(
  { agent, destination }: Runner,
  { id = UNKNOWN_ID, format, root, files }: Written,
): readonly string[] | undefined {
  const { cwd, version } = destination;
  const args = agent?.resume?.({
    id,
    format,
    file: path.join(root, files.at(-1)?.path ?? ''),
    facts: { cwd },
    version,
  });
  return args && !('refused' in args) ? args : undefined;
}
