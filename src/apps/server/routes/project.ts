import * as z from 'zod';
import { saveAsNote } from '../../../core/context/messages.ts';
import { repositoryMap } from '../../../core/context/repository-map.ts';
import type { ProjectNotes } from '../../../core/library/notes.ts';
import type { Note } from '../../../core/project/note.ts';
import { refreshRepository } from '../../../core/project/repository/repository-index.ts';
import { indexSummary } from '../../../core/project/repository/wording.ts';
import { eachOf } from '../../../core/session/message-list.ts';
import { asTitle, textOf } from '../../../core/session/model.ts';
import { call, type Context } from '../route.ts';

const text = z.string();
const Folder = z.object({ cwd: text.min(1) });
const Numbered = Folder.extend({ note: z.int() });
const Tab = z.object({ id: text });

const memoryIn = (cwd: string, { history }: Context) => history.notes(history.projects.of(cwd));

/** Context packs follow the notes. */
function change(cwd: string, context: Context, work: (memory: ProjectNotes) => Note): Note {
  const note = work(memoryIn(cwd, context));
  context.watcher.changes.notify();
  return note;
}

export const projectRoutes = {
  'project.index': call(Folder, async ({ cwd }, { caller }) =>
    indexSummary(await refreshRepository(cwd, caller.env)),
  ),

  'project.map': call(Folder.extend({ tokens: z.int().min(1).optional() }), async (input, context) => {
    await refreshRepository(input.cwd, context.caller.env);
    return repositoryMap(context.history, input.cwd, input.tokens);
  }),

  'memory.list': call(Folder, ({ cwd }, context) => memoryIn(cwd, context).list()),

  'memory.add': call(Folder.extend({ text }), (input, context) =>
    change(input.cwd, context, (memory) => memory.add(input.text)),
  ),

  'memory.edit': call(Numbered.extend({ text }), (input, context) =>
    change(input.cwd, context, (memory) => memory.edit(input.note, input.text)),
  ),

  'memory.remove': call(Numbered, (input, context) =>
    change(input.cwd, context, (memory) => memory.remove(input.note)),
  ),

  'memory.save': call(Folder.extend({ ref: text, messageId: text }), (input, context) =>
    change(input.cwd, context, (memory) => saveAsNote(context.history, memory, input)),
  ),

  /** The messages of a chat that have words to save. */
  'memory.savable': call(Tab, ({ id }, { chats, caller }) =>
    Array.from(eachOf(chats.get(id, caller.env).allMessages), ({ role, parts }, index) => ({
      index,
      role,
      preview: asTitle(textOf(parts)),
    })).filter(({ preview }) => preview),
  ),

  'memory.saveFromChat': call(Tab.extend({ index: z.int().min(0) }), async ({ id, index }, context) => {
    const { chats, caller, history } = context;
    const chat = chats.get(id, caller.env);
    // The link of a live reply is to its whole turn, so the words are taken from the chat.
    const [message] = chat.allMessages.slice(index, index + 1);
    const words = textOf(message?.parts ?? []);
    const { ref, at } = await chats.placeOf(id, index, caller.env);
    return change(chat.tab.setup.cwd, context, (memory) =>
      saveAsNote(history, memory, { ref, messageId: at }, words),
    );
  }),
};
