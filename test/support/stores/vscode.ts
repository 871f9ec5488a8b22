import { uuid } from '../uuid.ts';

export const VS_CODE = '.config/Code/User';
const START = Date.UTC(2026, 5, 1, 12);

export const fileUri = (path: string) => ({ $mid: 1, scheme: 'file', path });

/** A finished turn. `response` holds the panel's items, or just the words of the reply. */
export const vscodeRequest = (n: number, text: string, response: string | object[] = [], more = {}) => ({
  requestId: `request_${n}`,
  timestamp: START + n * 60_000,
  modelId: 'copilot/gpt-5',
  message: { text, parts: [{ kind: 'text', text }] },
  response: typeof response === 'string' ? [{ value: response }] : response,
  modelState: { value: 1, completedAt: START + n * 60_000 + 5000 },
  ...more,
});

export const shownCall = (toolId: string, toolCallId: string, more = {}) => ({
  kind: 'toolInvocationSerialized',
  toolId,
  toolCallId,
  isConfirmed: { type: 1 },
  isComplete: true,
  ...more,
});

/** A request's `result`, with the calls as the model made them. */
export const resultWith = (
  calls: { id: string; name: string; input: object; output?: string }[],
  more = {},
) => ({
  result: {
    metadata: {
      toolCallRounds: calls.map(({ id, name, input }) => ({
        toolCalls: [{ id: `${id}__vscode-1`, name, arguments: JSON.stringify(input) }],
      })),
      toolCallResults: Object.fromEntries(
        calls.map(({ id, output }) => [`${id}__vscode-1`, { content: [{ $mid: 21, value: output }] }]),
      ),
      ...more,
    },
  },
});

export const vscodeLog = (requests: object[], chat = {}): object[] => [
  { kind: 0, v: { version: 3, creationDate: START, requests: [], ...chat } },
  ...requests.map((request) => ({ kind: 2, k: ['requests'], v: [request] })),
];

export function vscodeFiles(n: number, log: object[], cwd = '/home/dev/shop') {
  const folder = `${VS_CODE}/workspaceStorage/w${n}`;
  const file = `${folder}/chatSessions/${uuid(n)}.jsonl`;
  const files = { [file]: log, [`${folder}/workspace.json`]: { folder: `file://${encodeURI(cwd)}` } };
  return { id: uuid(n), ref: `vscode:${uuid(n)}`, file, files };
}

export function vscodeStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const requests = texts.flatMap((text, at) => (at % 2 === 0 ? vscodeRequest(at, text, texts[at + 1]) : []));
  return vscodeFiles(n, vscodeLog(requests), cwd);
}
