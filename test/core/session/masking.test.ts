import fs from 'node:fs';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { asTitle } from '../../../src/core/session/model.ts';
import { maskMessage, maskSecrets, maskSession } from '../../../src/core/session/secrets/mask.ts';
import { SECRET_RULES } from '../../../src/core/session/secrets/rules.ts';
import { countMasks, maskingReport } from '../../../src/core/session/secrets/tally.ts';

const KEY = ['ghp', 'aB3dE6gH9'.repeat(4)].join('_');

describe.each(SECRET_RULES)('$kind', ({ kind, sample: { before = '', secret, after = '' } }) => {
  test('the secret goes and its surroundings stay', () => {
    const masked = maskSecrets(`see ${before}${secret}${after} here`);
    expect(masked).toBe(`see ${before}[masked]${after} here`);
    expect(maskSecrets(masked)).toBe(masked);
  });

  test('is found in escaped JSON and after a colour', () => {
    const core = secret.trim().slice(-9, -2);
    expect(maskSecrets(JSON.stringify(`line\n${before}${secret}${after}\n`))).not.toContain(core);
    expect(maskSecrets(`\x1b[32m${before}${secret}${after}`)).not.toContain(core);
  });

  test('is documented', () => expect(fs.readFileSync('docs/secrets.md', 'utf8')).toContain(kind));
});

test.each([
  ['export PASSWORD=hunter', 'export PASSWORD=[masked]'],
  ['PGPASSWORD="correct horse" psql', 'PGPASSWORD="[masked]" psql'],
  ['  password: hunter22', '  password: [masked]'],
  ['{"password": "letmein", "user": "a"}', '{"password": "[masked]", "user": "a"}'],
  ['{\\"api_key\\": \\"0a1b2c3d4e5f\\"}', '{\\"api_key\\": \\"[masked]\\"}'],
  ["const clientSecret: string = 'f00dfeed1234';", "const clientSecret: string = '[masked]';"],
  ['Server=db;Password=Tr0ub4dor;Pooling=true', 'Server=db;Password=[masked];Pooling=true'],
  ['GET /a?access_token=0a1b2c3d4e5f&b=1', 'GET /a?access_token=[masked]&b=1'],
  ['\x1b[31mAPI_KEY\x1b[m\x1b[K=0a1b2c3d', 'API_KEY=[masked]'],
  ['x-api-key: 0a1b2c3d4e5f', 'x-api-key: [masked]'],
  ['token: "use PASSWORD=hunter2 here"', 'token: "use PASSWORD=[masked] here"'],
  ['DB_PASSWORD=correct horse battery # staging', 'DB_PASSWORD=[masked] # staging'],
  ['  password: correct horse battery staple', '  password: [masked]'],
  ['mail.ini:7:smtp_password = qhzt rkwm vbxe plsn # app', 'mail.ini:7:smtp_password = [masked] # app'],
  ['PGPASSWORD=hunter2 psql -h db', 'PGPASSWORD=[masked] psql -h db'],
  [
    'docker run -e "DB_PASS=a b" -e TOKEN=0a1b2c3d app',
    'docker run -e "DB_PASS=[masked]" -e TOKEN=[masked] app',
  ],
  ['      POSTGRES_PASSWORD: letmein', '      POSTGRES_PASSWORD: [masked]'],
  ['spring.datasource.password=letmein', 'spring.datasource.password=[masked]'],
  ['the admin password is Summer2024!', 'the admin password is [masked]'],
  ['PASSWORD=${DB_PASSWORD:-letmein}', 'PASSWORD=${DB_PASSWORD:-[masked]}'],
  ['login --password hunter22 --user a', 'login --password [masked] --user a'],
  ['JWT_SECRET: "keyboard cat"', 'JWT_SECRET: "[masked]"'],
  ['db:5432:app:admin:letmein', 'db:5432:app:admin:[masked]'],
  ['redis://:hunter2@cache:6379', 'redis://:[masked]@cache:6379'],
])('masks %s', (text, masked) => expect(maskSecrets(text)).toBe(masked));

test.each([
  'const token = await getToken(user);',
  'interface Login { password: string; token?: Token; secret: Uint8Array }',
  'connect(password=password, api_key=os.environ["KEY"])',
  'const apiKey = process.env.OPENAI_API_KEY;',
  'if (password === password2 || token == "identifier") return',
  'tokens.map((token) => token.text2)',
  'PASSWORD=$DB_PASSWORD TOKEN=${{ secrets.TOKEN }} API_KEY=<your key> MAX_TOKENS=100000',
  'PWD=/home/a OLDPWD=/tmp GOOGLE_APPLICATION_CREDENTIALS=/etc/key.json',
  '{ password: "Enter your password", token: "keyword", input_tokens: 123456789 }',
  'token = base64Token',
  '    password: used when the server asks',
  '    password: plain database password',
  'Authorization: Bearer ${token}, or a bearer authentication-scheme',
  'https://example.com:8080/a@b ssh://git@example.com:22/a postgres://app:${PASS}@db',
  'class="sk-spinner-fading-circle-large" task-0123456789abcdef0123456789 npm_config_registry',
  'integrity sha512-z4PhNX7vuL3xVChQ1m2AB9Yg5AULVxXcg/SpIdNs6c5H0NE8XYXysP+DGNKHfuwvY7kxvUdBeoGlODJ6+SfaPg==',
  'MAX_TOKEN=128000 PASSWORD_MIN_LENGTH=12 SORT_KEY=created_at',
  'git checkout sk-1234-fix-login-redirect',
  'http://localhost:3000?email=bob@example.com',
  'const answer = prompt("Password: "); check("a1");',
  'CLIENT_SECRET = "client_secret"',
  '--- PASS: TestLogin2 (0.00s)',
  'docker run -p 8080:80 mysql -p',
  'pass --password to log in, or --token <value>',
])('leaves %s', (text) => expect(maskSecrets(text)).toBe(text));

test('leaves UUIDs and hashes', () => {
  const hash = fc
    .uint8Array({ minLength: 4, maxLength: 64 })
    .map((bytes) => Buffer.from(bytes).toString('hex'));
  const text = fc.array(fc.oneof(fc.uuid(), hash, fc.constantFrom('commit', 'id:', 'sha=', 'key')));
  fc.assert(
    fc.property(text, (words) => maskSecrets(words.join(' ')) === words.join(' ')),
    { seed: 1 },
  );
});

test('gets through megabytes of near misses', () => {
  const begin = ['-----BEGIN', 'PRIVATE KEY-----'].join(' ');
  for (const piece of ['eyJ', 'eyJ-', 'sk-', 'token:', 'token="', '://a:', 'a', ' ', '--', 'curl ', begin]) {
    expect(maskSecrets(`${piece.repeat(500_000 / piece.length)}\n${KEY}`)).not.toContain(KEY);
  }
}, 120_000);

test('masks every text of a message, tool input by its field names too', () => {
  const parts = [
    { type: 'text', text: KEY },
    { type: 'context', label: KEY, text: KEY },
    { type: 'plan', text: KEY, steps: [{ text: KEY, status: 'pending' }] },
    { type: 'tool', name: 'Bash', input: { env: [{ password: 'letmein' }], a: KEY }, output: KEY, diff: KEY },
  ] as const;
  expect(JSON.stringify(maskMessage({ id: '1', role: 'assistant', parts }))).not.toMatch(/ghp_|letmein/);
});

test('masks a secret that a title cuts short', () => {
  const session = { title: asTitle(`${'word '.repeat(19)}${KEY}`), firstOwnPrompt: KEY };
  expect(JSON.stringify(maskSession(session as never))).not.toContain('ghp_');
});

test('counts what was masked', () => {
  const report = (text) => maskingReport(countMasks(maskSecrets(text)));
  expect(report(`${KEY} and DB_PASSWORD=hunter2`)).toMatch(/^2 values were masked\. .* by shape/);
  expect(report('nothing here')).toMatch(/^No value was masked/);
});
