import path from 'node:path';
import type { Agent } from '../agent.ts';
import { tasksOf } from '../cline/tasks.ts';
import { editorHolding } from '../toolkit/app-folders.ts';

/** Zoo Code carries it on under another name. */
export const roo: Agent = {
  name: 'roo',
  label: 'Roo Code',
  manual: {
    stores: "`APP/Code/User/globalStorage/rooveterinaryinc.roo-cline`, and Zoo Code's beside it",
    limits:
      'A `customStoragePath` is not followed. Turns that it cut from `api_conversation_history.json` before Rethread kept the task are not shown.',
    checkedAgainst: "Its maker's source, and another reader's made-up task",
  },
  formats: [
    tasksOf({
      lineage: 'roo',
      ids: ['rooveterinaryinc.roo-cline', 'zoocodeorganization.zoo-code'],
      terminalFolder: (_env, home) => path.join(home, '.vscode-mock', 'global-storage'),
    }),
  ],
  editor: editorHolding,
};
