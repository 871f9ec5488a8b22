import { uuid } from '../uuid.ts';

export const kimiEvent = (type: string, rest = {}) => ({ type, ...rest, time: Date.UTC(2026, 2, 2, 10) });

export const kimiPrompt = (text: string, origin: object = { kind: 'user' }) =>
  kimiEvent('context.append_message', {
    message: { role: 'user', content: [{ type: 'text', text }], origin },
  });

export const kimiStep = (type: string, rest: object) =>
  kimiEvent('context.append_loop_event', { event: { type, ...rest } });

export const kimiReply = (text: string) => kimiStep('content.part', { part: { type: 'text', text } });

export const kimiCall = (toolCallId: string, name: string, args: object, output: string) => [
  kimiStep('tool.call', { toolCallId, name, args }),
  kimiStep('tool.result', { toolCallId, result: { output } }),
];

/** `texts` alternate between prompts and replies. */
export function kimiStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = `session_${uuid(n)}`;
  const folder = `.kimi-code/sessions/wd_shop_0123456789ab/${id}`;
  const rows = texts.map((text, at) => (at % 2 ? kimiReply(text) : kimiPrompt(text)));
  const [file, stateFile] = [`${folder}/agents/main/wire.jsonl`, `${folder}/state.json`];
  return { id, files: { [file]: rows, [stateFile]: { id, version: 2, cwd } }, file, stateFile, folder, rows };
}
