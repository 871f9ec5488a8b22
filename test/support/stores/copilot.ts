import { uuid } from '../uuid.ts';

const timestamp = '2026-03-02T10:00:00.000Z';

export const copilotEvent = (type: string, data = {}, rest = {}) => ({ type, data, timestamp, ...rest });

/** `texts` alternate between prompts and replies. */
export function copilotStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = uuid(n);
  const folder = `.copilot/session-state/${id}`;
  const start = { sessionId: id, startTime: timestamp, selectedModel: 'copilot-demo' };
  const rows = [
    copilotEvent('session.start', { ...start, context: { cwd, branch: 'main' } }, { id: 'start' }),
    ...texts.map((content, at) =>
      copilotEvent(at % 2 ? 'assistant.message' : 'user.message', { content }, { id: `m${at}` }),
    ),
  ];
  const file = `${folder}/events.jsonl`;
  const workspace = `id: ${id}\ncwd: ${JSON.stringify(cwd)}\n`;
  return { id, files: { [file]: rows, [`${folder}/workspace.yaml`]: workspace }, file, rows, folder };
}
