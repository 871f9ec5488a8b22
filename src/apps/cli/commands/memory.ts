import { text as readAll } from 'node:stream/consumers';
import { plain } from '../../../core/base/plain-text.ts';
import { shellQuote } from '../../../core/base/programs.ts';
import { type MessagePlace, saveAsNote } from '../../../core/context/messages.ts';
import type { History } from '../../../core/history/history.ts';
import type { ProjectNotes } from '../../../core/library/notes.ts';
import type { Note } from '../../../core/project/note.ts';
import { type ReadingOptions, withHistory } from '../open-history.ts';
import { print, printJson, style, tell } from '../output.ts';

const memoryIn = (history: History) => history.notes(history.projects.of(process.cwd()));

const textFrom = async (words: readonly string[]) =>
  words.join(' ') === '-' ? readAll(process.stdin) : words.join(' ');

function noteLines({ id, text, ref, messageId }: Note): string {
  const link = ref && messageId && style.dim(plain(shellQuote(['rethread', 'show', ref, '--at', messageId])));
  const body = [...plain(text).split('\n'), ...(link ? [link] : [])].join('\n     ');
  return `${style.bold(String(id).padStart(3))}  ${body}`;
}

function change(
  verb: string,
  options: ReadingOptions,
  work: (memory: ProjectNotes, history: History) => Note,
): Promise<void> {
  return withHistory({ refresh: false, ...options }, (history) => {
    const note = work(memoryIn(history), history);
    if (options.json) printJson({ note });
    else print(`${verb}:\n${noteLines(note)}`);
  });
}

export function listNotes(options: ReadingOptions): Promise<void> {
  return withHistory({ refresh: false }, (history) => {
    const project = history.projects.of(process.cwd());
    const { id, name, root } = project;
    const notes = history.notes(project).list();
    if (options.json) printJson({ project: { id, name, root }, notes });
    else if (notes.length === 0) tell('No notes yet. Add one with: rethread memory add TEXT');
    else print(notes.map(noteLines).join('\n'));
  });
}

export async function addNote(words: readonly string[], options: ReadingOptions): Promise<void> {
  const text = await textFrom(words);
  return change('Added', options, (memory) => memory.add(text));
}

export async function editNote(id: number, words: readonly string[], options: ReadingOptions): Promise<void> {
  const text = await textFrom(words);
  return change('Changed', options, (memory) => memory.edit(id, text));
}

export const saveMessage = (place: MessagePlace, options: ReadingOptions): Promise<void> =>
  change('Saved', options, (memory, history) => saveAsNote(history, memory, place));

export const removeNote = (id: number, options: ReadingOptions): Promise<void> =>
  change('Removed', options, (memory) => memory.remove(id));
