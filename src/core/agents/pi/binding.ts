import { object, parseJson, string } from '../../base/json.ts';
import { type Binding, startWithId } from '../binding.ts';

const VARIABLE = 'RETHREAD_SESSION_REPORT';

// `session_start` comes again after /new, /fork and /resume.
const EXTENSION = `import { writeFileSync } from 'node:fs';
export default (pi) => {
  for (const event of ['session_start', 'agent_start', 'agent_end'])
    pi.on(event, (_, { sessionManager }) =>
      writeFileSync(process.env.${VARIABLE}, JSON.stringify({ event, id: sessionManager.getSessionId() })),
    );
};
`;

export const binding: Binding = {
  start: startWithId,
  reveal: (report, { save }) => ({
    args: ['--extension', save('rethread-tab.js', EXTENSION)],
    env: { [VARIABLE]: report },
  }),
  look({ report }) {
    const said = object(parseJson(report()));
    const id = string(said.id);
    return id === undefined ? undefined : { id, activity: said.event === 'agent_start' ? 'running' : 'idle' };
  },
};
