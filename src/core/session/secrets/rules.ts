import { ASSIGNMENT, assignsSecret, isStandIn, looksRandom, SECRET_OPTION } from './assignments.ts';

/** Every pattern is bounded or can start only once in a run of characters, so masking takes linear time. */
export interface SecretRule {
  readonly kind: string;
  /** Matches the secret, after a group named `lead` that stays if there is one. */
  readonly pattern: RegExp;
  /** Matches wherever the pattern could. Rules that share one are passed over with a single search. */
  readonly hint?: RegExp;
  readonly confirm?: (secret: string, groups: Readonly<Record<string, string | undefined>>) => boolean;
  /** Made up, and put together from pieces so that scanners leave this file alone. */
  readonly sample: { readonly before?: string; readonly secret: string; readonly after?: string };
}

/** Not inside a word, though perhaps after an escape such as `\n`, `%3D` or a colour. */
const START = String.raw`(?<![A-Za-z0-9](?<!\\[nrt]|%[0-9A-F]{2}|\[[\d;]{0,12}m))`;

const filler = (length: number, alphabet = 'aB3dE6gH9') => alphabet.repeat(length).slice(0, length);
const hex = (length: number) => filler(length, '0a1b2c');

const token = (kind: string, shape: RegExp, ...pieces: string[]): SecretRule => ({
  kind,
  hint: shape,
  pattern: new RegExp(`${START}(?:${shape.source})`, 'g'),
  // Words such as `sk-spinner-fading-circle` and `npm_config_registry` begin like keys.
  confirm: (secret) => /[A-Z\d]/.test(secret.slice(3)),
  sample: { secret: pieces.join('') },
});

function sharingOneHint(...rules: SecretRule[]): SecretRule[] {
  const hint = new RegExp(rules.map((rule) => (rule.hint ?? rule.pattern).source).join('|'));
  return rules.map((rule) => ({ ...rule, hint }));
}

export const SECRET_RULES: readonly SecretRule[] = [
  {
    kind: 'Private key blocks',
    // Takes the lines of a block that was cut short too, and lines that are escaped or numbered.
    pattern:
      /(?<lead>-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----)(?:(?:(?!-----)[^]){40,20000}(?=-----END )|(?:(?:[\s\d→|+-]|\\[nr]){1,20}[A-Za-z0-9+/=]{16,4000}){1,400})/g,
    confirm: (secret) => /[A-Za-z0-9+/]{32}|[A-Za-z0-9+/]{16}$/.test(secret),
    sample: {
      before: ['-----BEGIN RSA', 'PRIVATE KEY-----'].join(' '),
      secret: `\n${filler(64)}\n${filler(20)}==\n`,
      after: ['-----END RSA', 'PRIVATE KEY-----'].join(' '),
    },
  },
  ...sharingOneHint(
    token('Anthropic, OpenAI, OpenRouter and DeepSeek', /sk-[\w-]{20,400}/, 'sk-', 'ant-api03-', filler(95)),
    token('xAI, Groq and Perplexity', /(?:xai-|gsk_|pplx-)[A-Za-z0-9]{40,200}/, 'xai-', filler(80)),
    token('Hugging Face and Replicate', /(?:hf|r8)_[A-Za-z0-9]{30,100}/, 'hf_', filler(34)),
    token('GitHub', /gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{40,255}/, 'ghp_', filler(36)),
    token('GitLab', /gl(?:pat|rt|dt|ptt|cbt|oas)-[\w-]{20,300}(?:\.\w{2}\.\w{9})?/, 'glpat-', filler(20)),
    token('npm and PyPI', /npm_[A-Za-z0-9]{36,100}|pypi-AgE[\w-]{50,1000}/, 'npm_', filler(36)),
    token('Slack', /(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,300}/, 'xoxb-', '1234567890-', filler(24)),
    token('Stripe', /(?:[sr]k_(?:live|test)|whsec)_[A-Za-z0-9]{16,250}/, 'sk_', 'live_', filler(24)),
    token('SendGrid', /SG\.[\w-]{16,32}\.[\w-]{16,64}/, 'SG.', filler(22), '.', filler(43)),
    token('Shopify', /shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}/, 'shpat_', hex(32)),
    token('DigitalOcean', /do[opr]_v1_[a-f0-9]{64}/, 'dop_', 'v1_', hex(64)),
    token('Docker Hub', /dckr_[po]at_[\w-]{20,100}/, 'dckr_', 'pat_', filler(27)),
    token('Linear and Notion', /(?:lin_api|ntn)_[A-Za-z0-9]{40,100}/, 'lin_', 'api_', filler(40)),
    token('Supabase', /sbp_[a-f0-9]{40}|sb_secret_[\w-]{20,100}/, 'sbp_', hex(40)),
    token('HashiCorp Vault', /hv[sbr]\.[\w-]{24,400}/, 'hvs.', filler(90)),
    {
      ...token('Telegram bots', /(?:bot)?\d{8,10}:AA[\w-]{33}/, '123456789', ':AA', filler(33)),
      hint: /:AA[\w-]{33}/,
    },
    token('age', /AGE-SECRET-KEY-1[A-Z0-9]{58}/, 'AGE-SECRET-', 'KEY-1', filler(58, 'Q7Z')),
    token(
      'AWS access key ids',
      /(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])/,
      'AKIA',
      filler(16, 'Q7Z'),
    ),
    token(
      'Google',
      /AIza[\w-]{35}|ya29\.[\w.-]{20,2000}|GOCSPX-[\w-]{28}|1\/\/0[\w-]{40,200}/,
      'AIza',
      filler(35),
    ),
  ),
  {
    kind: 'JSON Web Tokens',
    pattern: new RegExp(String.raw`${START}(?<![_-])eyJ[\w-]{8}[\w-]*\.[\w-]{3}[\w-]*(?:\.[\w-]+){1,3}`, 'g'),
    sample: { secret: ['eyJ' + filler(17), 'eyJ' + filler(30), filler(43)].join('.') },
  },
  {
    kind: 'AWS secret keys',
    pattern:
      /(?<lead>(?:aws.{0,12}secret|secret.?access.?key)[\w ]{0,12}?[\s"':=]{1,10})[A-Za-z0-9/+]{40}(?![\w/+])/gi,
    sample: { before: 'aws configure set aws_secret_access_key ', secret: `${filler(19)}/${filler(20)}` },
  },
  {
    kind: 'Slack and Discord webhooks',
    pattern:
      /(?<lead>hooks\.slack\.com\/(?:services|workflows|triggers)\/|discord(?:app)?\.com\/api\/webhooks\/)[\w/-]{20,200}/g,
    sample: { before: 'https://hooks.slack.com/services/', secret: `T0000/B0000/${filler(24)}` },
  },
  {
    kind: 'Authorization headers',
    pattern:
      /(?<lead>authorization[\\"'\]]{0,3} ?[:=,] ?[\\"'`]{0,2}(?:bearer|basic|token) )[\w.~+/=-]{8,8000}/gi,
    confirm: (secret) => !/^(?:[A-Z_]+|[a-z_-]+)$/.test(secret) || secret.length >= 24,
    sample: { before: 'curl -H "Authorization: Basic ', secret: `${filler(22)}==`, after: '"' },
  },
  {
    kind: 'Bearer tokens',
    pattern: /(?<lead>\bbearer )[\w.~+/=-]{16,8000}/gi,
    confirm: looksRandom,
    sample: { before: 'send Bearer ', secret: filler(32) },
  },
  {
    kind: 'Passwords in URLs',
    pattern: /(?<lead>:\/\/[^\s:/"'<>]{0,200}:)[^\s/"'<>]{1,400}(?=@[\w[])/g,
    confirm: (secret) => !isStandIn(secret),
    sample: { before: 'postgres://app:', secret: `p@${filler(9)}`, after: '@db.example.com/app' },
  },
  {
    kind: 'Passwords given to curl',
    pattern: /(?<lead>curl [^\n]{0,200}?(?:-u|--user) ["']?[^\s:"']{1,100}:)[^\s"']{1,400}/g,
    confirm: (secret) => !isStandIn(secret),
    sample: { before: 'curl -u admin:', secret: filler(12), after: ' https://example.com' },
  },
  {
    kind: 'Assignments',
    pattern: ASSIGNMENT,
    confirm: assignsSecret,
    sample: { before: 'DB_PASSWORD=', secret: filler(10) },
  },
  {
    kind: 'Command options',
    pattern: SECRET_OPTION,
    confirm: assignsSecret,
    sample: { before: 'login --password ', secret: filler(10) },
  },
];
