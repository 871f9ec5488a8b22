import { uuid } from '../uuid.ts';
import { databaseBytes } from './database.ts';

const START = Date.UTC(2026, 1, 10, 12) / 1000;

export const ANTIGRAVITY_SCHEMA = `
  CREATE TABLE steps (idx INTEGER PRIMARY KEY, step_type INTEGER, status INTEGER DEFAULT 3, step_payload BLOB);
  CREATE TABLE gen_metadata (idx INTEGER PRIMARY KEY, data BLOB);
  CREATE TABLE trajectory_metadata_blob (id TEXT PRIMARY KEY, data BLOB);`;

const varint = (value: number): number[] =>
  value < 0x80 ? [value] : [(value % 0x80) | 0x80, ...varint(Math.floor(value / 0x80))];

/** A protobuf message from its fields by number. A list is a repeated field. */
export const protobuf = (fields: object): Buffer =>
  Buffer.concat(
    Object.entries(fields).flatMap(([field, values]) =>
      [values].flat().flatMap((value) => {
        if (typeof value === 'number') return Buffer.from([...varint(Number(field) * 8), ...varint(value)]);
        const bytes = typeof value === 'string' ? Buffer.from(value) : protobuf(value);
        return [Buffer.from([...varint(Number(field) * 8 + 2), ...varint(bytes.length)]), bytes];
      }),
    ),
  );

export const userStep = (text: string) => ({ 19: { 2: text } });
export const replyStep = (text: string) => ({ 20: { 1: text } });

/** A call, and the step that answers it with these fields. */
export const callSteps = (id: string, name: string, input: object, answer: object = {}): object[] => [
  { 20: { 7: { 1: id, 2: name, 3: JSON.stringify(input) } } },
  { 5: { 4: { 1: id } }, ...answer },
];

export const antigravityRows = (steps: { 5?: object }[], cwd = '/home/dev/shop') => ({
  trajectory_metadata_blob: [{ id: 'main', data: protobuf({ 1: { 1: `file://${encodeURI(cwd)}` } }) }],
  steps: steps.map((step, idx) => ({
    idx,
    step_payload: protobuf({ ...step, 5: { 1: { 1: START + idx }, ...step[5] } }),
  })),
});

export const antigravityLog = (id: string, steps: object[], name = 'transcript_full.jsonl') => ({
  [`.gemini/antigravity-ide/brain/${id}/.system_generated/logs/${name}`]: steps.map((step, at) => ({
    step_index: at,
    source: 'MODEL',
    created_at: new Date((START + at) * 1000).toISOString(),
    ...step,
  })),
});

export const loggedPrompt = (text: string, after = '') => ({
  source: 'USER_EXPLICIT',
  type: 'USER_INPUT',
  content: `<USER_REQUEST>\n${text}\n</USER_REQUEST>\n${after}`,
});

export function antigravityStore(n: number, texts: string[], { cwd = '/home/dev/shop' } = {}) {
  const id = uuid(n);
  const steps: object[] = texts.map((text, at) => (at % 2 === 0 ? userStep(text) : replyStep(text)));
  const bytes = databaseBytes(ANTIGRAVITY_SCHEMA, antigravityRows(steps, cwd));
  return { id, files: { [`.gemini/antigravity-cli/conversations/${id}.db`]: bytes } };
}
