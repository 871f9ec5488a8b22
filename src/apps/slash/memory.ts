import { RethreadError } from '../../core/base/errors.ts';
import { type Note, originOf } from '../../core/project/note.ts';
import type { Command, Host } from './host.ts';

const noteLines = (note: Note) =>
  `${String(note.id).padStart(3)}  ${[...note.text.split('\n'), ...originOf(note)].join('\n     ')}`;

async function list(host: Host): Promise<void> {
  const notes = await host.client.call('memory.list', { cwd: host.view.cwd });
  host.show(
    'Project memory',
    notes.map(noteLines).join('\n') || 'No notes yet. Add one with /memory add TEXT',
  );
}

function numbered(rest: string): { note: number; text: string } {
  const [, note, text = ''] = /^(\d{1,15})(?:\s+(.*))?$/s.exec(rest) ?? [];
  if (!note) throw new RethreadError('usage', 'Give the number of a note. /memory lists them.');
  return { note: Number(note), text };
}

async function save(host: Host): Promise<Note | undefined> {
  const { client, id, view } = host;
  const messages = await client.call('memory.savable', { id });
  if (messages.length === 0) throw new RethreadError('not-found', 'This chat has no message to save yet.');
  const index = await host.choose(
    'Save as a note',
    messages.reverse().map(({ index: value, role, preview }) => ({
      label: `${role === 'user' ? 'You' : view.agentLabel}: ${preview}`,
      value,
    })),
  );
  return index === undefined ? undefined : client.call('memory.saveFromChat', { id, index });
}

const changing =
  (verb: string, work: (host: Host, rest: string) => Promise<Note | undefined>): Command['run'] =>
  async (host, rest) => {
    const note = await work(host, rest);
    if (!note) return;
    host.reloadPack();
    host.tell(`${verb} note ${note.id}.`);
  };

export const MEMORY_COMMANDS: readonly Command[] = [
  { name: 'memory', description: "List the project's notes, or add, edit, remove or save one", run: list },
  {
    name: 'memory add',
    hint: 'TEXT',
    description: 'Add a note',
    run: changing('Added', ({ client, view: { cwd } }, text) => client.call('memory.add', { cwd, text })),
  },
  {
    name: 'memory edit',
    hint: 'NUMBER TEXT',
    description: 'Replace the text of a note',
    run: changing('Changed', ({ client, view: { cwd } }, rest) =>
      client.call('memory.edit', { cwd, ...numbered(rest) }),
    ),
  },
  {
    name: 'memory remove',
    hint: 'NUMBER',
    description: 'Remove a note',
    run: changing('Removed', ({ client, view: { cwd } }, rest) => {
      const { note, text } = numbered(rest);
      if (text) throw new RethreadError('usage', '/memory remove takes the number of one note.');
      return client.call('memory.remove', { cwd, note });
    }),
  },
  { name: 'memory save', description: 'Save a message of this chat as a note', run: changing('Saved', save) },
];
