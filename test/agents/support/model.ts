import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import { LLMock } from '@copilotkit/aimock';
import { onTestFinished } from 'vitest';

/** One answer of the model. A string is plain text. */
export type Step =
  | string
  | { text?: string; reasoning?: string; call?: ToolCall; error?: string; limit?: string };
export type ToolCall = { name: string; input: object };

export interface ModelRequest {
  model: string;
  /** The same shape whichever API the agent speaks. Roles are system, user, assistant and tool. */
  turns: { role: string; text: string; calls: string[] }[];
  /** The names of the tools offered. Gemini's are not reported. */
  tools: string[];
}

const DEFAULT_REPLY = 'Noted.';

function toRequest({ model, messages, tools = [] }): ModelRequest {
  const turns = messages.map(({ role, content, tool_calls: calls }) => ({
    role,
    text: Array.isArray(content) ? content.map((part) => part.text ?? '').join('\n') : (content ?? ''),
    calls: (calls ?? []).map((call) => call.function.name),
  }));
  return { model, turns, tools: tools.map((tool) => tool.function?.name) };
}

function toResponse(step: Step) {
  if (typeof step === 'string') return { content: step };
  const { text, reasoning, call, error, limit } = step;
  if (limit) return { error: { message: limit, type: 'usage_limit_reached' }, status: 429 };
  if (error) return { error: { message: error, type: 'invalid_request_error' }, status: 400 };
  return {
    reasoning,
    ...(text !== undefined && { content: text }),
    ...(call && { toolCalls: [{ name: call.name, arguments: JSON.stringify(call.input) }] }),
  };
}

/** The latest prompt and the tool calls that have followed it. */
function openTurns({ turns }: ModelRequest) {
  const lastReply = turns.findLastIndex(
    (turn, at) => turn.role === 'assistant' && turn.calls.length === 0 && turns[at + 1]?.role !== 'assistant',
  );
  return turns.slice(lastReply + 1);
}

/** Whether the request brings this prompt for the first time: some errands quote one that was answered. */
function endsWith(request: ModelRequest, prompt: string) {
  const first = request.turns.find((turn) => turn.role === 'user' && turn.text.includes(prompt));
  return openTurns(request).includes(first);
}

/** Collects the bodies that this process's servers receive, as they came: aimock's own form of them has no images. */
function tapBodies() {
  const chunks: Buffer[] = [];
  const tap = ({ request }) => {
    const push = request.push.bind(request);
    request.push = (chunk) => (chunk && chunks.push(chunk), push(chunk));
  };
  subscribe('http.server.request.start', tap);
  onTestFinished(() => void unsubscribe('http.server.request.start', tap));
  return () => Buffer.concat(chunks).toString();
}

/** A model on loopback that speaks the Anthropic, OpenAI and Gemini APIs. It stops when the test ends. */
export async function startModel() {
  const mock = new LLMock({ host: '127.0.0.1', port: 0 });
  // aimock's own journal drops bodies over 64 KB, which is most of them.
  const requests: ModelRequest[] = [];

  function answer(prompt: string | null, steps: Step[], pace = {}) {
    mock.prependFixture({
      ...pace,
      match: { predicate: (body) => prompt === null || endsWith(toRequest(body), prompt) },
      response(body) {
        const request = toRequest(body);
        requests.push(request);
        const taken = openTurns(request).filter((turn) => turn.calls.length > 0).length;
        return toResponse(steps[taken] ?? DEFAULT_REPLY);
      },
    });
  }

  const bodies = tapBodies();
  answer(null, []);
  const url = await mock.start();
  onTestFinished(() => mock.stop());

  return {
    url,
    /** Every request, oldest first, including an agent's own errands such as titles. */
    requests,
    /** Answers a prompt that contains this text: the first step, then one more after each tool result. */
    script: (prompt: string, ...steps: Step[]) => answer(prompt, steps),
    /** Streams a reply at about 100 characters a second, so that a test can act while it is under way. */
    scriptSlowly: (prompt: string, text: string) => answer(prompt, [text], { chunkSize: 10, latency: 100 }),
    /** What the model was sent along with this prompt. Errands quote it too, so the longest request is taken. */
    conversationAt(prompt: string) {
      const sent = requests.filter((request) => endsWith(request, prompt));
      if (sent.length === 0) throw new Error(`None of ${requests.length} requests ends with "${prompt}".`);
      return sent.toSorted((a, b) => a.turns.length - b.turns.length).at(-1).turns;
    },
    /** Whether a PNG reached the model. Agents may encode it anew, but its base64 always starts the same. */
    receivedImage: () => bodies().includes('iVBORw0KGgo'),
    /** Whether this text reached the model in any request. */
    received: (text: string) => requests.some(({ turns }) => turns.some((turn) => turn.text.includes(text))),
  };
}
