// The secrets in an agent's records, whatever their format.
import { isObject, parseJson, string } from '../../base/json.ts';
import { plain } from '../../base/plain-text.ts';
import { findSecrets, maskSecrets } from './mask.ts';
import { MASK } from './tally.ts';

export interface Sighting {
  readonly kind: string;
  readonly value: string;
  /** Enough to tell which secret it is, and no more: `DB_PASSWORD=[masked]`, `ghp_[masked]`. */
  readonly masked: string;
}

const SHORTEST_SECRET = 4;
/** A shorter string may be a secret that only its field's name gives away. */
const LONGEST_NAMED = 400;
const TELLING_NAME = /pass|pwd|secret|token|key|auth|cred|salt|cookie/i;
/** Images, signatures and encrypted reasoning. Random text this long holds the shape of some key by chance. */
const IS_BLOB = /^(?:data:[\w/+.-]+;base64,)?(?!LS0tLS1CRUdJTi)[\w+/=-]{400}[\w+/=-]*$/;
/** Ids, times, and the names of kinds and models, which every record repeats. */
const IS_BOOKKEEPING =
  /^(?:[\da-f]{8}-[\da-f-]{27}|\d{4}-\d\d-\d\dT[\d:.]+Z|[a-z_]{1,24}|(?:msg|toolu|req|call)_\w+)$/;
/** The start of a key that names its issuer. */
const PUBLIC_PREFIX =
  /^(?:[a-z]{2,8}[-_](?:(?:ant|proj|live|test|pat)[-_])?(?=[\w-]{16})|AKIA|ASIA|AIza|eyJ)/;
/** The tool that printed it has hidden it already, as `gh auth status` does. */
const IS_HIDDEN = /^[\w-]{0,24}(?:[*•]{6,}|\[masked\]|\[?REDACTED\]?)\w{0,4}$/;
const LEAD_LENGTH = 40;

/** Gathers the texts of a record. Most records hold some twice. */
function gather(value: unknown, name: string, texts: Set<string>): void {
  const waiting: [unknown, string][] = [[value, name]];
  for (let next; (next = waiting.pop());) {
    const [item, field] = next;
    if (typeof item === 'string') {
      if (item.length < SHORTEST_SECRET || IS_BLOB.test(item)) continue;
      const isNamed = item.length <= LONGEST_NAMED && TELLING_NAME.test(field) && !/\s/.test(item);
      if (isNamed) texts.add(`${field}: ${JSON.stringify(item)}`);
      else if (!IS_BOOKKEEPING.test(item)) {
        // Some agents keep a call's arguments, or a whole message, as JSON within a string.
        const inner = /^[[{]/.test(item) ? parseJson(item) : undefined;
        if (inner === undefined) texts.add(item);
        else waiting.push([inner, field]);
      }
    } else if (Array.isArray(item)) for (const one of item) waiting.push([one, field]);
    else if (isObject(item))
      for (const [key, one] of Object.entries(item))
        waiting.push([one, key === 'value' ? (string(item.name ?? item.key) ?? key) : key]);
  }
}

function sightingsInText(raw: string): Sighting[] {
  const text = raw.includes('\x1b') ? plain(raw) : raw;
  const secrets = findSecrets(text);
  return secrets.flatMap(({ kind, start, end }, at) => {
    const value = text.slice(start, end);
    if (IS_HIDDEN.test(value)) return [];
    const from = Math.max(start - LEAD_LENGTH, secrets[at - 1]?.end ?? 0);
    const lead =
      /(?<!\\)[A-Za-z][\w.-]*["']? ?[:=] ?["']?$|[a-z]+:\/\/[\w.-]*:$|\b(?:Bearer|Basic) $/.exec(
        text.slice(from, start),
      )?.[0] ?? '';
    // A password's first letters are part of the secret. Only a key that is known by them alone shows them.
    const prefix = findSecrets(value)[0]?.start === 0 ? (PUBLIC_PREFIX.exec(value)?.[0] ?? '') : '';
    return { kind, value, masked: `${maskSecrets(lead).replace(/["']|\[masked\]$/g, '')}${prefix}${MASK}` };
  });
}

/** In a parsed record, or in a text. */
export function sightingsIn(record: unknown): Sighting[] {
  const texts = new Set<string>();
  gather(record, '', texts);
  // One search of them all is far quicker than one of each, and nearly always finds nothing.
  const joined = [...texts].join('\n\n');
  if (maskSecrets(joined) === joined) return [];
  return [...texts].flatMap(sightingsInText);
}
