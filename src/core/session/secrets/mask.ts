import { isObject } from '../../base/json.ts';
import { plain } from '../../base/plain-text.ts';
import type { Entry } from '../entries.ts';
import type { Message, Part, Session } from '../model.ts';
import { SECRET_RULES } from './rules.ts';
import { MASK } from './tally.ts';
import type { Span } from './values.ts';

/** Deeper than any tool's input. What lies below is masked whole. */
const MAX_DEPTH = 64;
/** Enough of a field's value to judge it by. */
const FIELD_REACH = 200;

interface Secret extends Span {
  readonly kind: string;
}

/** In order, and apart. Where rules overlap, the secret is all that any of them found, and the first names its kind. */
export function findSecrets(text: string): Secret[] {
  const found: Secret[] = [];
  let lastHint: RegExp | undefined;
  let mayMatch = true;
  for (const { kind, hint, find } of SECRET_RULES) {
    if (hint !== lastHint) mayMatch = hint?.test(text) ?? true;
    lastHint = hint;
    if (mayMatch) for (const span of find(text)) found.push({ ...span, kind });
  }
  const secrets: Secret[] = [];
  for (const secret of found.sort((a, b) => a.start - b.start)) {
    const last = secrets.at(-1);
    if (!last || secret.start > last.end) secrets.push(secret);
    else secrets[secrets.length - 1] = { ...last, end: Math.max(last.end, secret.end) };
  }
  return secrets;
}

function applyRules(text: string): string {
  let masked = '';
  let done = 0;
  for (const { start, end } of findSecrets(text)) {
    masked += text.slice(done, start) + MASK;
    done = end;
  }
  return masked + text.slice(done);
}

/** Replaces each secret of a kind listed in docs/secrets.md with `[masked]`. Mask before shortening a text. */
export function maskSecrets(text: string): string {
  if (!text.includes('\x1b')) return applyRules(text);
  // Colours can cut through a secret, as where grep marks its match. They go if there is one.
  const uncoloured = plain(text);
  const masked = applyRules(uncoloured);
  return masked === uncoloured ? applyRules(text) : masked;
}

/** The name of a field can be all that shows its value to be a secret. */
function maskField(name: string, value: string): string {
  const lead = `${name}: "`;
  const isSecret = findSecrets(lead + JSON.stringify(value.slice(0, FIELD_REACH)).slice(1)).some(
    ({ start, kind }) => start === lead.length && kind === 'Assignments',
  );
  return isSecret ? MASK : maskSecrets(value);
}

function maskValue(value: unknown, depth = 0): unknown {
  if (typeof value === 'string') return maskSecrets(value);
  if (depth > MAX_DEPTH) return MASK;
  if (Array.isArray(value)) return value.map((item) => maskValue(item, depth + 1));
  if (!isObject(value)) return value;
  // As in `{ "name": "DB_PASSWORD", "value": "…" }`.
  const label = [value.name, value.key].find((field) => typeof field === 'string');
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [
      maskSecrets(name),
      typeof item === 'string'
        ? maskField(name === 'value' ? (label ?? name) : name, item)
        : maskValue(item, depth + 1),
    ]),
  );
}

function maskPart(part: Part): Part {
  switch (part.type) {
    case 'image':
      return part.path === undefined ? part : { ...part, path: maskSecrets(part.path) };
    case 'tool':
      return {
        ...part,
        ...(part.input !== undefined && { input: maskValue(part.input) }),
        ...(part.output !== undefined && { output: maskSecrets(part.output) }),
        ...(part.diff !== undefined && { diff: maskSecrets(part.diff) }),
        ...(part.files && { files: part.files.map((file) => ({ ...file, path: maskSecrets(file.path) })) }),
      };
    case 'plan':
      return {
        ...part,
        text: maskSecrets(part.text),
        steps: part.steps.map((step) => ({ ...step, text: maskSecrets(step.text) })),
      };
    case 'context':
      return { ...part, label: maskSecrets(part.label), text: maskSecrets(part.text) };
    default:
      return { ...part, text: maskSecrets(part.text) };
  }
}

/** Images are left as they are. */
export const maskMessage = (message: Message): Message => ({
  ...message,
  parts: message.parts.map(maskPart),
});

export function maskEntry(entry: Entry): Entry {
  if (entry.kind === 'message') return { ...entry, parts: entry.parts.map(maskPart) };
  return entry.kind === 'result' && entry.output ? { ...entry, output: maskSecrets(entry.output) } : entry;
}

/** A title was cut when it was indexed, so its last word may be a piece of a secret that no rule knows. */
export const maskShortened = (line: string): string => maskSecrets(line).replace(/[!-~]+…$/, '…');

export const maskSession = <T extends Session>(session: T): T => ({
  ...session,
  title: maskShortened(session.title),
  firstOwnPrompt: session.firstOwnPrompt && maskShortened(session.firstOwnPrompt),
});
