import { isObject } from '../../base/json.ts';
import { plain } from '../../base/plain-text.ts';
import type { Entry } from '../entries.ts';
import type { Message, Part, Session } from '../model.ts';
import { SECRET_RULES, type SecretRule } from './rules.ts';
import { MASK } from './tally.ts';

/** Deeper than any tool's input. What lies below is masked whole. */
const MAX_DEPTH = 64;

function applyRule(text: string, { pattern, confirm }: SecretRule): string {
  let masked = '';
  let done = 0;
  pattern.lastIndex = 0;
  for (let match = pattern.exec(text); match; match = pattern.exec(text)) {
    const groups = match.groups ?? {};
    const start = match.index + (groups.lead?.length ?? 0);
    if (confirm && !confirm(text.slice(start, pattern.lastIndex), groups)) {
      // What was taken for a value may hold an assignment of its own.
      if (groups.lead) pattern.lastIndex = start;
      continue;
    }
    masked += text.slice(done, start) + MASK;
    done = pattern.lastIndex;
  }
  return masked + text.slice(done);
}

function applyRules(text: string): string {
  let lastHint: RegExp | undefined;
  let mayMatch = true;
  return SECRET_RULES.reduce((masked, rule) => {
    if (rule.hint !== lastHint) mayMatch = rule.hint?.test(masked) ?? true;
    lastHint = rule.hint;
    return mayMatch ? applyRule(masked, rule) : masked;
  }, text);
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
  const inPlace = maskSecrets(`${lead}${value}"`);
  return inPlace.startsWith(lead) && inPlace.endsWith('"')
    ? inPlace.slice(lead.length, -1)
    : maskSecrets(value);
}

function maskValue(value: unknown, depth = 0): unknown {
  if (typeof value === 'string') return maskSecrets(value);
  if (depth > MAX_DEPTH) return MASK;
  if (Array.isArray(value)) return value.map((item) => maskValue(item, depth + 1));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([name, item]) => [
      maskSecrets(name),
      typeof item === 'string' ? maskField(name, item) : maskValue(item, depth + 1),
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
