import { RethreadError } from '../base/errors.ts';
import type { History } from '../history/history.ts';
import type { ProjectNotes } from '../library/notes.ts';
import type { Note } from '../project/note.ts';
import { type Message, type Session, textOf } from '../session/model.ts';
import { messageText } from './quoting.ts';

export interface MessagePlace {
  readonly ref: string;
  readonly messageId: string;
}

/** From any branch. */
export function findMessage(
  history: History,
  { ref, messageId }: MessagePlace,
): { session: Session; message: Message } {
  const session = history.session(ref);
  const transcript = history.transcript(session.ref, { allBranches: true });
  const message = transcript.messageAt(transcript.indexOf(messageId));
  if (!message)
    throw new RethreadError(
      'not-found',
      `${session.ref} has no message "${messageId}". "rethread show --ids" shows them.`,
    );
  return { session, message };
}

/** Saves a message as a note that links back to it. `text` takes the place of the message's own words. */
export function saveAsNote(history: History, memory: ProjectNotes, place: MessagePlace, text?: string): Note {
  const { session, message } = findMessage(history, place);
  const words = text ?? (textOf(message.parts).trim() || messageText(message, false));
  return memory.add(words, { ref: session.ref, messageId: message.id });
}
