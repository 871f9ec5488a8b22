import { generateKeyPairSync } from 'node:crypto';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { maskMessage, maskSecrets } from '../../../src/core/session/secrets/mask.ts';

const LETTERS = 'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789';
const ALPHABETS = [
  LETTERS,
  `${LETTERS}!@#$%^&*`,
  `${LETTERS}!"#$%&'()*+,-./:;<=>?@[\\]^_\`{|}~`,
  `${LETTERS}+/`,
  'abcdefghijklmnopqrstuvwxyz0123456789!@#$%^&*(-_=+)',
  '0123456789abcdef',
];

const passwords = (alphabet: string, count: number) =>
  fc.sample(
    fc.noBias(
      fc.string({ unit: fc.constantFrom(...alphabet.split('')), minLength: 12, maxLength: 40, size: 'max' }),
    ),
    { seed: 7, numRuns: count },
  );

const PREFIXES = [
  '',
  '     3\t',
  '    12→',
  '3: ',
  'config/.env:3:',
  '.env-4-',
  '+',
  '-',
  '> ',
  '# ',
  'export ',
];

/** Whether any four characters of the password in a row are still there. */
function leaks(shape: string, password: string) {
  const masked = maskSecrets(shape.replace('§', () => password));
  const pieces = Array.from({ length: password.length - 3 }, (_, at) => password.slice(at, at + 4));
  return pieces.some((piece) => masked.includes(piece) && !`${shape}[masked]`.includes(piece));
}

test.each(['DB_PASSWORD=§', 'DB_PASSWORD="§"', "DB_PASS='§'", 'SMTP_PASSWORD_PROD=§', 'JWT_SECRET=§'])(
  'a printed %s is masked whole, whatever is in it and before it',
  (line) => {
    for (const alphabet of ALPHABETS)
      for (const [at, password] of passwords(alphabet, 330).entries()) {
        const shape = `PORT=3000\n${PREFIXES[at % PREFIXES.length]}${line}\nDEBUG=1`;
        expect(
          leaks(shape, password),
          shape.replace('§', () => password),
        ).toBe(false);
        expect(maskSecrets(shape.replace('§', () => password))).toMatch(/^PORT=3000\n.*\nDEBUG=1$/);
      }
  },
);

test.each([
  'SECRET_KEY=django-insecure-§',
  'db_password=§',
  'password = §',
  '  password: §',
  '  POSTGRES_PASSWORD: "§"',
  '  - MYSQL_ROOT_PASSWORD=§',
  '- name: DB_PASSWORD\n  value: "§"',
  '  7→- name: DB_PASSWORD\n  8→  value: §',
  'password: |\n  §',
  '{"name":"DB_PASSWORD","value":"§"}',
  '{"user":"app","password":"§","port":5432}',
  '<password>§</password>',
  '<add key="ClearTextPassword" value="§" />',
  "define('DB_PASSWORD', '§');",
  "const password = process.env.DB_PASSWORD || '§';",
  "CREATE USER app WITH PASSWORD '§';",
  "CREATE USER app IDENTIFIED BY '§';",
  '**Password:** `§`',
  '| Password | § |',
  'machine example.com login app password §',
  'ENV DB_PASSWORD §',
  'set -gx DB_PASSWORD §',
  'DB_PASSWORD\t§',
  'masterauth §',
  '  psk="§"',
  'htpasswd -bc users app §',
  'gh secret set DEPLOY --body "§"',
  'postgres://app:§@db.example/app',
  'Server=db;User Id=app;Password=§;Pooling=true',
  'mysql -u root -p§ app',
  "sshpass -p '§' ssh box",
  'docker login -u app -p § registry.example',
  'redis-cli -h cache -a § ping',
  'curl https://example.com \\\n  -u admin:§',
  'tool login --password §',
  'tool login --api-key=§',
])('generated passwords are masked in %j', (shape) => {
  // These shapes cannot hold a quote without escaping it.
  const all = ALPHABETS.flatMap((alphabet) => passwords(alphabet.replace(/["'`\\]/g, ''), 100));
  expect(all.filter((password) => leaks(shape, password))).toEqual([]);
});

test.each([
  ['machine example.com\n  login app\n  password §', 'hunter'],
  ['12:requirepass §', 'k9!Xa'],
  ['ENV API_TOKEN §', 'q7Kd93jfKs02'],
  ['setenv API_TOKEN §', 'q7Kd93jfKs02'],
])('a short value is masked in %j', (shape, value) => {
  expect(maskSecrets(shape.replace('§', value))).toBe(shape.replace('§', '[masked]'));
});

test.each(['AZURE_OPENAI_KEY=§', 'JWT_KEY=§', 'AccountKey=§;EndpointSuffix=example', '"auth": "§"'])(
  'long random keys are masked in %j',
  (shape) => {
    const keys = [LETTERS, '0123456789abcdef'].flatMap((alphabet) => passwords(alphabet, 200));
    expect(keys.filter((key) => key.length >= 32 && leaks(shape, key))).toEqual([]);
  },
);

test('a private key is masked from either end, whatever is before its lines', () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 1024 });
  const lines = String(privateKey.export({ type: 'pkcs8', format: 'pem' }))
    .trim()
    .split('\n');
  for (const prefix of PREFIXES)
    for (const part of [lines, lines.slice(0, 9), lines.slice(3)]) {
      const printed = `It says:\n${part.map((line) => prefix + line).join('\n')}\nThat is all.`;
      for (const masked of [printed, JSON.stringify(printed)].map(maskSecrets)) {
        for (const line of part.filter((line) => !line.startsWith('-'))) expect(masked).not.toContain(line);
        expect(masked).toMatch(/It says:[^]*That is all/);
      }
    }
});

test('a tool input is masked whole by the name of its field, or by the name beside it', () => {
  const input = { password: 'a"b\\c\nd e9', env: [{ name: 'DB_PASSWORD', value: 'letmein' }] };
  const { parts } = maskMessage({
    id: '1',
    role: 'assistant',
    parts: [{ type: 'tool', name: 'Run', input }],
  });
  expect(parts[0]).toMatchObject({ input: { password: '[masked]', env: [{ value: '[masked]' }] } });
});
