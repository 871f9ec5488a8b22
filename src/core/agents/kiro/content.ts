import { flatText, type JsonObject, list, number, object, objects, string } from '../../base/json.ts';
import type { ImagePart, Part } from '../../session/model.ts';
import type { EntryWriter } from '../toolkit/entry-writer.ts';
import { planPart, toolPart } from '../toolkit/parts.ts';

/** Kiro writes an image's bytes as a list of numbers. */
export function imagePart({ format, source }: JsonObject): ImagePart {
  const bytes = list(object(source).data ?? object(source).Bytes).map((byte) => number(byte) ?? 0);
  return {
    type: 'image',
    mediaType: `image/${string(format)?.toLowerCase() ?? 'png'}`,
    data: string(Buffer.from(bytes).toString('base64')),
  };
}

/** The latest task list, in a reader's state. */
export interface TaskState {
  tasks?: { text: unknown; status?: 'completed' }[];
}

/** The list after a call that makes one or ticks tasks off. Ids count from 1, and the indices of older releases from 0. */
function changedTasks(input: JsonObject, state: TaskState): TaskState['tasks'] {
  if (input.tasks)
    return list(input.tasks).map((task) => ({ text: string(task) ?? object(task).task_description }));
  const done = [
    ...list(input.completed_indices),
    ...list(input.completed_task_ids).map((id) => Number(id) - 1),
  ];
  if (done.length === 0) return undefined;
  return state.tasks?.map((task, at) => (done.includes(at) ? { ...task, status: 'completed' } : task));
}

export function callParts(id: unknown, name: unknown, input: unknown, state: TaskState): Part[] {
  const { operations } = object(input);
  // The reading tool takes a list of files.
  const files = objects(operations).flatMap(({ path, mode }) =>
    mode === 'Line' && typeof path === 'string' ? [{ path, action: 'read' as const }] : [],
  );
  const call = toolPart({
    callId: string(id),
    name: string(name) ?? 'tool',
    input,
    files: files.length > 0 ? files : undefined,
  });
  const tasks = name === 'todo_list' ? changedTasks(object(input), state) : undefined;
  if (!tasks) return [call];
  state.tasks = tasks;
  return [planPart(tasks), call];
}

/** Its blocks are `{ kind, data }` in log files, and `{ Text }`, `{ Json }` or `{ Image }` in the database. */
export function readResult(id: unknown, { content, status }: JsonObject, out: EntryWriter): void {
  const blocks = objects(content);
  const images = blocks
    .filter((block) => block.kind === 'image')
    .map((block) => imagePart(object(block.data)));
  out.result({
    callId: string(id) ?? '',
    output: flatText(
      blocks.map((block) => (block.kind === 'image' ? '' : (block.data ?? block.Text ?? block.Json))),
    ),
    isError: string(status)?.toLowerCase() === 'error' || undefined,
    images: images.length > 0 ? images : undefined,
  });
}
