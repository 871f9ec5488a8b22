// Claude Code changes its task list one task at a time. The list is shown once, where it began, as it last stood.
import { type JsonObject, object, objects, string } from '../../base/json.ts';

interface Task {
  id: string;
  readonly callId?: string;
  subject: string;
  status?: string;
}

export interface TaskList {
  /** The id of the message that shows it. */
  readonly id: string;
  group?: string;
  tasks: Task[];
}

export interface TaskState {
  taskList?: TaskList;
  lastTaskId?: number;
}

/** These keep the reader's state small. */
const TASK_LIMIT = 100;
const SUBJECT_LENGTH = 300;

const subjectIn = (input: JsonObject) => string(input.subject)?.slice(0, SUBJECT_LENGTH);

function create(call: JsonObject, rowId: string, state: TaskState): boolean {
  const callId = string(call.id);
  const subject = subjectIn(object(call.input));
  let list = state.taskList;
  if (!subject || (callId && list?.tasks.some((task) => task.callId === callId))) return false;
  if (!list || list.tasks.length >= TASK_LIMIT || list.tasks.every(({ status }) => status === 'completed'))
    list = state.taskList = { id: `${rowId}-tasks`, tasks: [] };
  state.lastTaskId = (state.lastTaskId ?? 0) + 1;
  list.tasks.push({ id: String(state.lastTaskId), callId, subject });
  return true;
}

function update(input: JsonObject, list: TaskList): boolean {
  const task = list.tasks.findLast(({ id }) => id === String(input.taskId));
  if (!task) return false;
  task.subject = subjectIn(input) ?? task.subject;
  task.status = string(input.status) ?? task.status;
  list.tasks = list.tasks.filter(({ status }) => status !== 'deleted');
  return true;
}

/** Applies a reply's calls, and returns the list if they changed it. */
export function changedTaskList(content: unknown, rowId: string, state: TaskState): TaskList | undefined {
  let isChanged = false;
  for (const call of objects(content)) {
    if (call.name === 'TaskCreate' && create(call, rowId, state)) isChanged = true;
    if (call.name === 'TaskUpdate' && state.taskList && update(object(call.input), state.taskList))
      isChanged = true;
  }
  return isChanged ? state.taskList : undefined;
}

/** Ids count up from 1, unless sessions share a list. The result of a creation has the real one. */
export function noteTaskId(callId: string, toolUseResult: unknown, state: TaskState): void {
  const id = string(object(object(toolUseResult).task).id);
  const tasks = state.taskList?.tasks;
  const task = id && tasks?.find((created) => created.callId === callId);
  if (!task) return;
  task.id = id;
  if (task === tasks?.at(-1)) state.lastTaskId = Number(id) || 0;
}
