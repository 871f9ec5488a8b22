// What the Agent Client Protocol asks of a client.
import fs from 'node:fs';
import path from 'node:path';
import { Ajv2020 } from 'ajv/dist/2020.js';
import { expect, test } from 'vitest';
import { callSummary } from '../../../src/core/session/labels.ts';
import { startChat } from '../../support/chat.ts';

const AGENT = path.resolve(import.meta.dirname, '../../support/raw-agent.cjs');
const SCHEMA = path.resolve(
  import.meta.dirname,
  '../../../node_modules/@agentclientprotocol/sdk/schema/v1/schema.json',
);

async function rawChat(version = 1) {
  const { chat, cwd } = await startChat({
    agents: { scripted: { acp: [process.execPath, AGENT, String(version)] } },
  });
  const heard = () =>
    fs
      .readFileSync(path.join(cwd, 'heard.jsonl'), 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line));
  return {
    chat,
    heard,
    answers: () => heard().flatMap(({ method, result, error }) => (method ? [] : [result ?? error.code])),
    start: (...steps) => chat.call('send', { text: JSON.stringify(steps) }),
    play: (...steps) => chat.say(JSON.stringify(steps)),
    parts: (type) => chat.live.flatMap(({ parts }) => parts).filter((part) => part.type === type),
  };
}

const question = (properties, required: string[] = []) => ({
  request: 'elicitation/create',
  params: { mode: 'form', message: 'How?', requestedSchema: { type: 'object', properties, required } },
});
const call = (toolCallId, fields) => ({
  update: { sessionUpdate: 'tool_call', toolCallId, title: toolCallId, ...fields },
});
const PERMISSION = {
  request: 'session/request_permission',
  params: {
    toolCall: { toolCallId: 'open' },
    options: [{ optionId: 'yes', name: 'Yes', kind: 'allow_once' }],
  },
};

test('an agent of another protocol version is told nothing more, and the user why', async () => {
  const { chat, heard, start } = await rawChat(2);
  expect(await start()).toBe(false);
  await chat.until({ problem: { message: expect.stringContaining('speaks version 2 of ACP') } });
  expect(heard().map(({ method }) => method)).toEqual(['initialize']);
});

test('after a stop, what the agent asks is cancelled, and so are its unfinished calls', async () => {
  const { chat, heard, answers, start, parts } = await rawChat();
  const asked = question({ name: { type: 'string' } });
  await start(call('done', { status: 'completed' }), call('open', {}), asked, PERMISSION, asked, {
    stopReason: 'cancelled',
  });
  await chat.until({ state: 'waiting' });
  await chat.call('stop');
  await chat.until({ state: 'idle', requests: [] });
  expect(answers()).toEqual([
    { action: 'cancel' },
    { outcome: { outcome: 'cancelled' } },
    { action: 'cancel' },
  ]);
  expect(parts('tool').map(({ output, isError }) => isError && output)).toEqual([undefined, 'Cancelled.']);

  const ajv = new Ajv2020({ strict: false, validateFormats: false });
  ajv.addSchema(JSON.parse(fs.readFileSync(SCHEMA, 'utf8')), 'acp');
  const sent = heard().filter(({ method }) => method);
  const types = ['InitializeRequest', 'NewSessionRequest', 'PromptRequest', 'CancelNotification'];
  expect(sent.map(({ params }, at) => ajv.validate(`acp#/$defs/${types[at]}`, params) || ajv.errors)).toEqual(
    types.map(() => true),
  );
});

test('a question has its defaults, and takes only what its schema allows', async () => {
  const { chat, answers, start } = await rawChat();
  const properties = {
    port: { type: 'integer', minimum: 1, maximum: null, default: 8080 },
    mail: { type: 'string', format: 'email' },
    size: { type: 'string', oneOf: [{ const: 's', title: 'Small' }] },
    tags: {
      type: 'array',
      maxItems: 1,
      default: ['a'],
      items: { anyOf: ['a', 'b'].map((tag) => ({ const: tag, title: tag })) },
    },
    colour: { type: '_colour' },
  };
  await start(question(properties, ['port']));
  await chat.until({ state: 'waiting' });
  const [{ id: request, fields }] = chat.view.requests;
  expect(fields.map(({ name, initial }) => [name, ...initial])).toEqual([
    ['port', '8080'],
    ['mail'],
    ['size'],
    ['tags', 'a'],
  ]);
  for (const wrong of [
    { port: 1.5 },
    { port: 0 },
    { mail: 'nobody' },
    { size: 'xl' },
    { tags: ['a', 'b'] },
  ]) {
    const answer = { port: 1, ...wrong };
    await expect(chat.call('answer', { request, answer })).rejects.toThrow(
      `"${Object.keys(wrong)[0]}" cannot take`,
    );
  }
  const content = { port: 80, mail: 'a@example.com', size: 's', tags: ['b'] };
  await chat.call('answer', { request, answer: content });
  await chat.until({ state: 'idle' });
  expect(answers()).toEqual([{ action: 'accept', content }]);
});

test('what was not advertised, or cannot be shown, is turned down without asking', async () => {
  const { answers, play } = await rawChat();
  const url = { mode: 'url', message: 'Sign in', elicitationId: '1', url: 'https://example.com' };
  await play(
    { request: 'elicitation/create', params: url },
    { request: 'fs/read_text_file', params: { path: '/readme.md' } },
    question({ colour: { type: '_colour' } }, ['colour']),
  );
  expect(answers()).toEqual([-32_602, -32_601, { action: 'cancel' }]);
});

test('options are replaced whole, resources are shown, and a refusal says what is forgotten', async () => {
  const { chat, play, parts } = await rawChat();
  const blocks = [
    { type: 'resource', resource: { uri: 'file:///a', text: 'inside a' } },
    { type: 'resource_link', name: 'b', uri: 'file:///b' },
  ];
  await play(
    { update: { sessionUpdate: 'config_option_update', configOptions: [] } },
    { update: { sessionUpdate: 'current_mode_update', currentModeId: 'code' } },
    { update: { sessionUpdate: '_unknown' } },
    call('read', { status: 'completed', content: blocks.map((content) => ({ type: 'content', content })) }),
    { stopReason: 'refusal' },
  );
  expect(chat.view.choices).toMatchObject([{ id: 'mode', value: 'code' }]);
  expect(parts('tool')).toMatchObject([{ output: 'inside a\nfile:///b' }]);
  expect(parts('notice')).toMatchObject([{ text: expect.stringContaining('may not remember') }]);
});

test("a command shows what it was and what it printed, as Codex's adapter reports them", async () => {
  const { play, parts } = await rawChat();
  const update = (toolCallId, fields) => ({
    update: { sessionUpdate: 'tool_call_update', toolCallId, ...fields },
  });
  const printed = (id, data) => update(id, { _meta: { terminal_output_delta: { data } } });
  await play(
    call('list', { name: 'exec_command', title: 'List files' }),
    printed('list', 'cart.ts\n'),
    printed('list', 'tax.ts'),
    update('list', { status: 'completed', rawOutput: { exit_code: 0 } }),
    call('make', { name: 'exec_command', rawInput: { command: 'make' } }),
    printed('make', 'No rule'),
    update('make', { status: 'failed', _meta: { terminal_exit: { exit_code: 2 } } }),
    call('silent', { status: 'completed', rawOutput: { exit_code: 0 } }),
  );
  expect(parts('tool').map((part) => [callSummary(part), part.output])).toEqual([
    ['List files', 'cart.ts\ntax.ts'],
    ['make', 'Exit code: 2\nNo rule'],
    ['', ''],
  ]);
});

test('output loses the fence that an adapter puts around it, and no other', async () => {
  const { play, parts } = await rawChat();
  const outputs = ['```console\ncart.ts\n```', '````\n```ts\nx\n```\n````', 'See:\n```\nx\n```'];
  await play(
    ...outputs.map((text, at) =>
      call(`c${at}`, {
        status: 'completed',
        content: [{ type: 'content', content: { type: 'text', text } }],
      }),
    ),
  );
  expect(parts('tool').map(({ output }) => output)).toEqual(['cart.ts', '```ts\nx\n```', outputs[2]]);
});
