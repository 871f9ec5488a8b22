// Cline's sessions, and the old tasks that it shares with Roo Code and Kilo Code.
import {
  clinePrompt,
  clineReply,
  clineSession,
  environment,
  taskFiles,
  taskFolder,
  taskRequest,
} from '../../test/support/stores/cline.ts';
import { uuid } from '../../test/support/uuid.ts';
import { type MadeSession, recordsOf } from './session.ts';
import type { Format } from './store.ts';

const messagesOf = (session: MadeSession, ask: (text: string) => object) =>
  recordsOf<object>(session, {
    ask,
    say: (text) => clineReply(text),
    think: (thinking) => clineReply({ type: 'thinking', thinking }),
    call: ({ id, name, input, output }) => [
      clineReply({ type: 'tool_use', id, name, input }),
      { role: 'user', content: [{ type: 'tool_result', tool_use_id: id, content: output }] },
    ],
  });

export const clineSessions: Format = (session) => ({
  files: clineSession(uuid(session.number), messagesOf(session, clinePrompt), { cwd: session.cwd }),
});

export const tasksOf =
  (extension: string): Format =>
  (session) => ({
    files: taskFiles(
      taskFolder(extension, uuid(session.number)),
      messagesOf(session, (text) => taskRequest([`<task>\n${text}\n</task>`], environment(session.cwd))),
    ),
  });
