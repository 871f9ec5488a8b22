// Keys that say who issued them.

export const filler = (length: number, alphabet = 'aB3dE6gH9'): string =>
  alphabet.repeat(length).slice(0, length);
const hex = (length: number) => filler(length, '0a1b2c');
const upper = (length: number) => filler(length, 'Q7Z');

/** The issuer, the shape, and a made-up sample, which is in pieces so that scanners leave this file alone. */
export type Token = readonly [kind: string, shape: RegExp, ...sample: string[]];

/** Those that begin with a fixed prefix. */
export const PREFIXED_TOKENS: readonly Token[] = [
  ['Anthropic, OpenAI, OpenRouter and DeepSeek', /sk-[\w-]{20,400}/, 'sk-', 'ant-api03-', filler(95)],
  ['xAI, Groq and Perplexity', /(?:xai-|gsk_|pplx-)[A-Za-z0-9]{40,200}/, 'xai-', filler(80)],
  [
    'NVIDIA, Pinecone, LangSmith and Tavily',
    /(?:nvapi-|pcsk_|lsv2_|tvly-)[\w-]{30,200}/,
    'nvapi-',
    filler(64),
  ],
  ['Hugging Face and Replicate', /(?:hf|r8|api_org)_[A-Za-z0-9]{30,100}/, 'hf_', filler(34)],
  ['GitHub', /gh[pousr]_[A-Za-z0-9]{30,255}|github_pat_\w{40,255}/, 'ghp_', filler(36)],
  [
    'GitLab',
    /(?:gl(?:pat|rt|dt|ptt|cbt|s?oas?t?|ft|ffct|imt|agent)-|GR1348941)[\w-]{20,300}(?:\.\w{2}\.?\w{7,9})?/,
    'glpat-',
    filler(20),
  ],
  ['npm and PyPI', /npm_[A-Za-z0-9]{36,100}|pypi-AgE[\w-]{50,1000}/, 'npm_', filler(36)],
  [
    'RubyGems, Clojars and Artifactory',
    /(?:rubygems_|CLOJARS_|AKCp|cmVmdG)[A-Za-z0-9]{48,100}/,
    'rubygems_',
    hex(48),
  ],
  ['Slack', /(?:xox[abeoprs]|xapp)-[A-Za-z0-9-]{10,300}/, 'xoxb-', '1234567890-', filler(24)],
  ['Stripe', /(?:[sr]k_(?:live|test|prod)|whsec)_[A-Za-z0-9]{16,250}/, 'sk_', 'live_', filler(24)],
  [
    'Square, Shippo, EasyPost and Duffel',
    /(?:sq0(?:atp|csp)-|EZ[AT]K|(?:shippo|duffel)_(?:live|test)_)[\w-]{22,80}/,
    'sq0atp-',
    filler(22),
  ],
  ['SendGrid', /SG\.[\w-]{16,32}\.[\w-]{16,64}/, 'SG.', filler(22), '.', filler(43)],
  ['Brevo and Mailgun', /xkeysib-[\w-]{64,100}|key-[a-f0-9]{32}\b/, 'key-', hex(32)],
  ['Twilio', /SK[a-f0-9]{32}\b/, 'SK', hex(32)],
  ['Shopify', /shp(?:at|ca|pa|ss)_[a-fA-F0-9]{32}/, 'shpat_', hex(32)],
  ['DigitalOcean', /do[opr]_v1_[a-f0-9]{64}/, 'dop_', 'v1_', hex(64)],
  ['Fly.io, Heroku and Netlify', /(?:fo1_|fm[12][ar]?_|HRKU-|nfp_)[\w+/=-]{36,2000}/, 'fo1_', filler(43)],
  ['Docker Hub', /dckr_[po]at_[\w-]{20,100}/, 'dckr_', 'pat_', filler(27)],
  ['Linear and Notion', /(?:lin_api|ntn)_[A-Za-z0-9]{40,100}/, 'lin_', 'api_', filler(40)],
  [
    'Atlassian, Airtable, Postman and Figma',
    /(?:ATATT3|PMAK-|figd_)[\w=-]{40,300}|pat[A-Za-z0-9]{14}\.[a-f0-9]{64}/,
    'ATATT3',
    filler(186),
  ],
  ['Supabase', /sbp_[a-f0-9]{40}|sb_secret_[\w-]{20,100}/, 'sbp_', hex(40)],
  [
    'PlanetScale, Databricks and Prefect',
    /(?:pscale_(?:tkn|oauth|pw)|pnu)_[\w=.-]{32,64}|dapi[a-f0-9]{32}(?:-\d)?/,
    'dapi',
    hex(32),
  ],
  [
    'Grafana, Sentry, New Relic and Dynatrace',
    /(?:gl(?:c|sa)_|sntry[su]_|NR(?:AK|II)-|dt0c01\.\w{24}\.)[\w+/=-]{27,500}/,
    'glsa_',
    filler(41),
  ],
  ['SonarQube and Sourcegraph', /(?:sq[upa]|sgp)_\w{40,60}/, 'squ_', hex(40)],
  ['HashiCorp Vault', /hv[sbr]\.[\w-]{24,400}/, 'hvs.', filler(90)],
  [
    'Pulumi, Doppler and OpenShift',
    /(?:pul-|dp\.(?:pt|st|sa|ct)\.(?:\w{1,35}\.)?|sha256~)[\w=-]{40,100}/,
    'pul-',
    hex(40),
  ],
  [
    '1Password and Tailscale',
    /ops_eyJ[\w+/=-]{100,2000}|A3-[A-Z0-9]{6}(?:-[A-Z0-9]{5,11}){4,5}|tskey-[\w-]{20,100}/,
    'tskey-',
    'auth-',
    filler(40),
  ],
  ['Facebook', /EAA[MCG][A-Za-z0-9]{100,500}(?![\w+/])(?<![+/]EAA\w*)/, 'EAAC', filler(120)],
  ['age', /AGE-SECRET-KEY-1[A-Z0-9]{58}/, 'AGE-SECRET-', 'KEY-1', upper(58)],
  ['AWS access key ids', /(?:AKIA|ASIA|ABIA|ACCA)[A-Z0-9]{16}(?![A-Za-z0-9])/, 'AKIA', upper(16)],
  [
    'Amazon Bedrock and Alibaba Cloud',
    /(?:ABSKQm|bedrock-api-key-)[\w+/=]{100,4000}|LTAI[A-Za-z0-9]{20}\b/,
    'LTAI',
    filler(20),
  ],
  ['Google', /AIza[\w-]{35}|ya29\.[\w.-]{20,2000}|GOCSPX-[\w-]{28}|1\/\/0[\w-]{40,200}/, 'AIza', filler(35)],
];

/** Those whose fixed part is in the middle. They are slow to look for, so only text that has one of `INFIXES` is searched. */
export const INFIXED_TOKENS: readonly Token[] = [
  ['Telegram bots', /(?:bot)?\d{8,10}:AA[\w-]{33}/, '123456789', ':AA', filler(33)],
  ['Microsoft Entra', /[\w~.]{3}\dQ~[\w~.-]{31,34}/, 'abc8', 'Q~', filler(34)],
  ['Terraform', /\w{14}\.atlasv1\.[\w=-]{60,100}/, filler(14), '.atlasv1.', filler(67)],
  ['Mailchimp', /[a-f0-9]{32}-us\d\d?\b/, hex(32), '-us12'],
];

export const INFIXES = /:AA|Q~|\.atlasv1\.|-us\d/;
