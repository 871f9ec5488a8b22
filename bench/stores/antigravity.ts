import {
  ANTIGRAVITY_SCHEMA,
  antigravityLog,
  antigravityRows,
  callSteps,
  loggedPrompt,
  replyStep,
  userStep,
} from '../../test/support/stores/antigravity.ts';
import { databaseBytes } from '../../test/support/stores/database.ts';
import { uuid } from '../../test/support/uuid.ts';
import { recordsOf } from './session.ts';
import type { Format } from './store.ts';

export const antigravityDatabases: Format = (session) => {
  const steps = recordsOf<object>(session, {
    ask: userStep,
    say: replyStep,
    think: (thinking) => ({ 20: { 3: thinking } }),
    call: ({ id, name, input, output }) => callSteps(id, name, input, { 140: { 2: { 1: output } } }),
  });
  const file = `.gemini/antigravity-cli/conversations/${uuid(session.number)}.db`;
  return { files: { [file]: databaseBytes(ANTIGRAVITY_SCHEMA, antigravityRows(steps, session.cwd)) } };
};

export const antigravityLogs: Format = (session) => ({
  files: antigravityLog(
    uuid(session.number),
    recordsOf<object>(session, {
      ask: (text) => loggedPrompt(text),
      say: (content) => ({ type: 'PLANNER_RESPONSE', content }),
      think: (thinking) => ({ type: 'PLANNER_RESPONSE', thinking }),
      call: ({ name, input, output }) => [
        { type: 'PLANNER_RESPONSE', tool_calls: [{ name, args: { ...input, Cwd: session.cwd } }] },
        { type: 'GENERIC', content: output },
      ],
    }),
  ),
});
