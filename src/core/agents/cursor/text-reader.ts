// The oldest transcripts are text: `user:` or `assistant:` on a line, then what was said. Tools are marked and indented.
import { string } from '../../base/json.ts';
import type { Part } from '../../session/model.ts';
import type { Reader } from '../agent.ts';
import { contextPart, reasoningPart, textPart, toolPart } from '../toolkit/parts.ts';

type Kind = 'text' | 'context' | 'Thinking' | 'Tool call' | 'Tool result';

interface State {
  role?: 'user' | 'assistant';
  kind: Kind;
  /** The block so far. Nothing marks its end, so it is given again with each line that may be its last. */
  text: string;
  isGiven?: boolean;
  id?: string;
  tool?: string;
}

const MARKER = /^\[(Thinking|Tool call|Tool result)\] ?(.*)$/;
/** A block that has grown this long goes on in a new message. */
const LONGEST_BLOCK = 8000;

function partOf({ kind, text, tool = 'tool' }: State): Part {
  const body = text.trim();
  if (kind === 'text') return textPart(body);
  if (kind === 'context') return contextPart('injected', body);
  if (kind === 'Thinking') return reasoningPart(body);
  return toolPart(kind === 'Tool call' ? { name: tool, input: body } : { name: tool, output: body });
}

function begin(state: State, kind: Kind): void {
  Object.assign(state, { kind, text: '', id: undefined });
}

export const textReader: Reader<State> = {
  start: () => ({ kind: 'text', text: '' }),
  read(record, state, out) {
    let line = string(record.line) ?? '';
    if (line === 'user:' || line === 'assistant:') {
      state.role = line === 'user:' ? 'user' : 'assistant';
      return begin(state, 'text');
    }
    if (!state.role) return;
    const [, marker, rest = ''] = (state.role === 'assistant' && MARKER.exec(line)) || [];
    const endsQuery = state.role === 'user' && line.endsWith('</user_query>');
    if (marker) {
      begin(state, marker as Kind);
      if (marker !== 'Thinking') state.tool = rest || state.tool;
      line = marker === 'Thinking' ? rest : '';
    } else if (state.role === 'assistant') {
      if (state.kind !== 'text' && /^\S/.test(line)) begin(state, 'text');
    } else if (line.startsWith('<user_query>')) {
      begin(state, 'text');
      line = line.slice('<user_query>'.length);
    } else if (state.text === '' && state.id === undefined && /^<[a-z]+_[a-z_]+>/.test(line)) {
      begin(state, 'context');
    }
    if (state.text.length > LONGEST_BLOCK) begin(state, state.kind);
    state.text += `${endsQuery ? line.slice(0, -'</user_query>'.length) : line}\n`;
    if (line.trim() || marker === 'Tool call') state.isGiven = false;
    const goesOn =
      state.id !== undefined &&
      record.isFollowedByIndent === true &&
      !endsQuery &&
      state.text.length <= LONGEST_BLOCK;
    if (state.isGiven === false && !goesOn) {
      state.id = out.message({ id: state.id, role: state.role, parts: [partOf(state)] });
      state.isGiven = true;
    }
    if (endsQuery) begin(state, 'context');
  },
};
