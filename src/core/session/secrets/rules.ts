import { findAssignments } from './assignments.ts';
import { findPrivateKeys } from './private-keys.ts';
import { isMadeOfWords, isPlaceholder, looksGenerated } from './shapes.ts';
import { filler, INFIXED_TOKENS, INFIXES, PREFIXED_TOKENS, type Token } from './tokens.ts';
import type { Span } from './values.ts';

/** Every pattern is bounded or can start only once in a run of characters, so masking takes linear time. */
export interface SecretRule {
  readonly kind: string;
  readonly find: (text: string) => Iterable<Span>;
  /** Matches wherever the rule could. Neighbouring rules that share one are passed over with a single search. */
  readonly hint?: RegExp;
  /** Made up, and put together from pieces so that scanners leave this file alone. */
  readonly sample: { readonly before?: string; readonly secret: string; readonly after?: string };
}

/** The pattern matches the secret, after a group named `lead` if there is one. */
const matches = (pattern: RegExp, confirm: (secret: string, lead: string) => boolean = () => true) =>
  function* (text: string): Iterable<Span> {
    for (const { 0: match, index, groups } of text.matchAll(pattern)) {
      const lead = groups?.lead ?? '';
      if (confirm(match.slice(lead.length), lead))
        yield { start: index + lead.length, end: index + match.length };
    }
  };

/** Not inside a word, though perhaps after an escape such as `\n`, `%3D` or a colour. */
const START = String.raw`(?<![A-Za-z0-9](?<!\\[nrt]|%[0-9A-F]{2}|\[[\d;]{0,12}m))`;
/** A command's arguments, over continued lines too. */
const ARGUMENTS = String.raw`(?:[^\n]|(?<=\\\r?)\n){0,600}?`;
const SHELL_WORD = String.raw`(?:(?<=')[^'\n]{1,400}|(?<=")(?:[^"\\\n]|\\.){1,400}|[^\s"']\S{0,400})`;

const ANY_PREFIXED_TOKEN = new RegExp(PREFIXED_TOKENS.map(([, shape]) => shape.source).join('|'));

/** Names such as `sk-1234-fix-login-redirect` and `npm_config_registry` begin like keys. */
const isToken = (secret: string) =>
  /[A-Za-z\d]{16}/.test(secret) ? /[A-Z\d]/.test(secret.slice(3)) : looksGenerated(secret);

/** Its pattern is made on first use, since every command loads these and few texts pass the hint. */
const tokenRule =
  (hint: RegExp) =>
  ([kind, shape, ...pieces]: Token): SecretRule => {
    let find: SecretRule['find'] | undefined;
    return {
      kind,
      hint,
      find: (text) => (find ??= matches(new RegExp(`${START}(?:${shape.source})`, 'g'), isToken))(text),
      sample: { secret: pieces.join('') },
    };
  };

const isValue = (secret: string) => !isPlaceholder(secret);
const fromBase64 = (text: string) => atob(text.slice(0, Math.min(400, text.length - (text.length % 4))));

/** In `http://localhost:3000?to=a@example.com`, what follows the colon is a port. */
function isPasswordInUrl(secret: string, lead: string): boolean {
  const afterPort = /^(?:\d{2,5}|\$?\{\w+\}|\$[A-Z_]+)[/?#"'`,)](.*)/.exec(secret)?.[1];
  return (
    isValue(secret) &&
    (afterPort === undefined ||
      (!isMadeOfWords(afterPort) && afterPort.length > 6 && !/[.\]]|localhost/.test(lead)))
  );
}

export const SECRET_RULES: readonly SecretRule[] = [
  {
    kind: 'Private key blocks',
    hint: /PRIVATE KEY/,
    find: findPrivateKeys,
    sample: {
      before: ['-----BEGIN RSA', 'PRIVATE KEY-----'].join(' '),
      secret: `\n${filler(64)}\n${filler(20)}==\n`,
      after: ['-----END RSA', 'PRIVATE KEY-----'].join(' '),
    },
  },
  {
    kind: 'Private keys in base64',
    find: matches(/LS0tLS1CRUdJTi[A-Za-z0-9+/]{40,}=*/g, (secret) =>
      fromBase64(secret).includes('PRIVATE KEY'),
    ),
    sample: { secret: btoa(['-----BEGIN EC', `PRIVATE KEY-----\n${filler(64)}`].join(' ')) },
  },
  ...PREFIXED_TOKENS.map(tokenRule(ANY_PREFIXED_TOKEN)),
  ...INFIXED_TOKENS.map(tokenRule(INFIXES)),
  {
    kind: 'JSON Web Tokens',
    hint: /eyJ/,
    find: matches(
      new RegExp(String.raw`${START}(?<![_-])eyJ[\w-]{8}[\w-]*\.[\w-]{3}[\w-]*(?:\.[\w-]+){1,3}`, 'g'),
    ),
    sample: { secret: ['eyJ' + filler(17), 'eyJ' + filler(30), filler(43)].join('.') },
  },
  {
    kind: 'AWS secret keys',
    hint: /secret/i,
    find: matches(
      /(?<lead>(?:aws.{0,12}secret|secret.?access.?key)[\w ]{0,12}?[\s"':=]{1,10})[A-Za-z0-9/+]{40}(?![\w/+])/gi,
    ),
    sample: { before: 'aws configure set aws_secret_access_key ', secret: `${filler(19)}/${filler(20)}` },
  },
  {
    kind: 'Slack, Discord and Teams webhooks',
    find: matches(
      /(?<lead>hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/|\.webhook\.office\.com\/webhookb2\/)[\w/@-]{20,300}/g,
    ),
    sample: { before: 'https://hooks.slack.com/services/', secret: `T0000/B0000/${filler(24)}` },
  },
  {
    kind: 'Authorization headers',
    hint: /authorization/i,
    find: matches(
      /(?<lead>authorization[\\"'\]]{0,3} ?[:=,] ?[\\"'`]{0,2}(?:bearer|basic|token|bot|apikey) )[\w.~+/=|:%-]{8,8000}/gi,
      (secret) => !/^(?:[A-Z_]+|[a-z_-]+)$/.test(secret) || secret.length >= 24,
    ),
    sample: { before: 'curl -H "Authorization: Basic ', secret: `${filler(22)}==`, after: '"' },
  },
  {
    kind: 'Bearer tokens',
    find: matches(/(?<lead>\bbearer )[\w.~+/=|%-]{16,8000}/gi, (secret) => looksGenerated(secret)),
    sample: { before: 'send Bearer ', secret: filler(32) },
  },
  {
    kind: 'Cookies',
    hint: /cookie/i,
    find: matches(
      /(?<lead>(?:cookie[\\"']{0,2}: ?[\\"']{0,2}|--cookie ["']))[\w.-]{1,100}=[^\r\n"'\\]{16,8000}/gi,
      (secret) => secret.split(/[=;\s]/).some((piece) => looksGenerated(piece, 16)),
    ),
    sample: { before: 'curl -H "Cookie: ', secret: `theme=dark; sid=${filler(32)}`, after: '"' },
  },
  {
    kind: 'Passwords in URLs',
    find: matches(
      /(?<lead>:\/\/[^\s:/"'<>]{0,200}:)(?:(?!:\/\/[a-z]{3}|","\w+":)\S){1,400}(?=@[\w[$])/g,
      isPasswordInUrl,
    ),
    sample: { before: 'postgres://app:', secret: `p@/${filler(9)}`, after: '@db.example.com/app' },
  },
  {
    kind: 'Tokens in URLs',
    find: matches(/(?<lead>:\/\/)[\w-]{20,400}(?=@\w)/g, (secret) => looksGenerated(secret)),
    sample: { before: 'https://', secret: filler(32), after: '@git.example.com/app' },
  },
  {
    kind: 'Connection lines of MySQL and PostgreSQL',
    hint: /@tcp\(|:[56]432:/,
    find: matches(
      /(?<lead>\b\w{1,40}:(?=\S{1,200}@tcp\()|:(?:5432|6432):[\w*-]{1,63}:[\w.*-]{1,63}:)(?:\S{1,200}(?=@tcp\()|\S{1,200})/g,
      isValue,
    ),
    sample: { before: 'app:', secret: filler(12), after: '@tcp(db:3306)/app' },
  },
  {
    kind: 'Passwords given to curl',
    hint: /curl /,
    find: matches(
      new RegExp(
        String.raw`(?<lead>curl ${ARGUMENTS}\s?(?:-u|--user)[ =]?(?<quote>["']?)[^\s:"']{0,100}:)(?:(?<=["'][^\s:"']*:)(?:(?!\k<quote>(?:\s|$))[^\n]){1,400}|\S{1,400})`,
        'g',
      ),
      isValue,
    ),
    sample: { before: 'curl -u admin:', secret: filler(12), after: ' https://example.com' },
  },
  {
    kind: 'Passwords given to other commands',
    hint: /[ \t]-[paP]|htpasswd -|gh secret set|IDENTIFIED|identified/,
    find: matches(
      new RegExp(
        String.raw`(?<lead>(?:(?:mysql|mariadb)[a-z-]{0,10} ${ARGUMENTS}(?<=\s)-p|sshpass -p ?|htpasswd -(?![a-zB]*n)[a-zB]*b[a-zB]* \S{1,200} \S{1,100} |gh secret set ${ARGUMENTS}(?<=\s)(?:-b|--body)[ =]|(?:(?:docker|podman|az|oc) login|mongo[a-z]{0,7}) ${ARGUMENTS}(?<=\s)-p |redis-cli ${ARGUMENTS}(?<=\s)-a |sqlcmd ${ARGUMENTS}(?<=\s)-P |(?:IDENTIFIED (?:\w+ \w+ )?BY|user \S{1,100} identified by) (?=["']))["']?)${SHELL_WORD}`,
        'g',
      ),
      (secret) => isValue(secret) && !/^\d+:\d+$/.test(secret),
    ),
    sample: { before: 'mysql -u root -p', secret: filler(12), after: ' app' },
  },
  {
    kind: 'Passwords in .netrc, and in the settings of Redis, OpenLDAP and Wi-Fi',
    hint: /password[ \t]|requirepass|masterauth|rootpw|bindpw|psk=/,
    find: matches(
      new RegExp(
        String.raw`(?<lead>(?:${START}(?:machine \S{1,200}|default)\s{1,20}login \S{1,100}\s{1,20}password[ \t]|${START}(?:requirepass|masterauth|rootpw|bindpw)[ \t](?=\S{1,400}\r?$)|(?<![\w.])psk=(?=\S{8,66}\r?$|"))["']?)${SHELL_WORD}`,
        'gm',
      ),
      (secret) => isValue(secret) && !/^[a-z]+[.,:;)]$/.test(secret),
    ),
    sample: { before: 'machine example.com login app password ', secret: filler(7) },
  },
  {
    kind: 'Kubernetes secrets',
    hint: /kind"?: "?Secret\b/,
    find: matches(
      /(?<lead>[\w"]: "?)(?:[A-Za-z0-9+/]{4})+(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?(?="?,?(?:\s|$)|\\n)/g,
      (secret) => secret.length >= 8 && /^[ -~\r\n\t]+$/.test(fromBase64(secret)),
    ),
    sample: { before: 'kind: Secret\ndata:\n  url: ', secret: btoa(filler(20)), after: '\n' },
  },
  {
    kind: 'Assignments',
    find: findAssignments,
    sample: { before: 'DB_PASSWORD=', secret: filler(10) },
  },
];
