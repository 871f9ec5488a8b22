// An ACP agent without the SDK, for saying what the SDK would not. Its argument is the protocol version that it claims.
// A prompt is a JSON list of steps. Those under `later` are played after it has been answered.
// Every line that it gets is added to `heard.jsonl` in its folder.
const fs = require('node:fs');

const sessionId = 'raw';
const send = (message) => console.log(JSON.stringify({ jsonrpc: '2.0', ...message }));
const waiting = new Map();
const next = (key) => new Promise((resolve) => waiting.set(key, resolve));
let asked = 0;

async function play(steps) {
  for (const { update, request, params, awaits, stopReason, isParallel, exit, later } of steps) {
    if (exit) process.exit(exit);
    if (later) setTimeout(() => void play(later), 200);
    if (update) send({ method: 'session/update', params: { sessionId, update } });
    if (request) send({ id: ++asked, method: request, params: { sessionId, ...params } });
    if ((request && !isParallel) || awaits) await next(awaits ?? asked);
    if (stopReason) return { stopReason };
  }
  return { stopReason: 'end_turn' };
}

const select = { type: 'select', id: 'effort', name: 'Effort', currentValue: 'low' };
const METHODS = {
  initialize: () => ({ protocolVersion: Number(process.argv[2]) }),
  'session/new': () => ({
    sessionId,
    configOptions: [{ ...select, options: [{ value: 'low', name: 'Low' }] }],
    modes: { currentModeId: 'ask', availableModes: ['ask', 'code'].map((id) => ({ id, name: id })) },
  }),
  'session/prompt': ({ prompt }) => play(JSON.parse(prompt[0].text)),
};

require('node:readline')
  .createInterface({ input: process.stdin })
  .on('line', (line) => {
    fs.appendFileSync('heard.jsonl', `${line}\n`);
    const { id, method, params } = JSON.parse(line);
    if (METHODS[method]) void Promise.resolve(METHODS[method](params)).then((result) => send({ id, result }));
    else waiting.get(method ?? id)?.();
  });
