import fs from 'node:fs';
import { Ajv2020 } from 'ajv/dist/2020.js';
import fc from 'fast-check';
import MarkdownIt from 'markdown-it';
import { expect, test } from 'vitest';
import { z } from 'zod';
import { exportFileName } from '../../../src/core/transfer/export/export.ts';
import { htmlExport } from '../../../src/core/transfer/export/html.ts';
import { markdownExport } from '../../../src/core/transfer/export/markdown.ts';
import { exportSchema } from '../../../src/core/transfer/export/schema.ts';
import { sessionFacts } from '../../../src/core/transfer/export/wording.ts';
import { historyOf } from '../../support/history.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';
import { STORE_BUILDERS } from '../../support/stores/every-agent.ts';
import { exported } from '../../support/transfer.ts';

const SCHEMA_FILE = 'docs/export.schema.json';
const KEY = ['ghp', 'aB3dE6gH9'.repeat(4)].join('_');
const session = claudeStore(1, [
  `use ${KEY}`,
  claudeCall('t', 'Bash', { command: `login ${KEY}` }),
  claudeResult('t', `\x1b[2Jwelcome ${KEY}`),
  'It **works**.',
]);

test('the published schema is the one that import applies', () => {
  const schema = z.toJSONSchema(exportSchema, { io: 'input' });
  if (process.env.WRITE_SCHEMA) fs.writeFileSync(SCHEMA_FILE, JSON.stringify(schema, null, 2));
  expect(JSON.parse(fs.readFileSync(SCHEMA_FILE, 'utf8'))).toEqual(schema);
});

test('exports of every agent fit the published schema', async () => {
  const stores = Object.values(STORE_BUILDERS).map((build, n) => build(n + 2, ['hello', 'hi']));
  const { history } = await historyOf([session, ...stores]);
  const validate = new Ajv2020({ validateFormats: false }).compile(
    JSON.parse(fs.readFileSync(SCHEMA_FILE, 'utf8')),
  );
  for (const request of [{}, { full: true }, { ref: session.ref, full: true }]) {
    const file = JSON.parse(exported(history, request));
    expect(file.sessions).toHaveLength(request.ref ? 1 : stores.length + 1);
    expect([validate(file), validate.errors]).toEqual([true, null]);
    delete file.sessions[0].session.id;
    expect(validate(file)).toBe(false);
  }
});

test.each(['json', 'md', 'html'] as const)(
  '%s has the whole conversation, and no secret or escape',
  async (format) => {
    const { history } = await historyOf([session]);
    const text = exported(history, { ref: session.ref, format });
    for (const piece of ['use [masked]', 'login [masked]', 'welcome [masked]', 'works'])
      expect(text).toContain(piece);
    expect(text).not.toMatch(/ghp_|\x1b/);
    if (format !== 'json') expect(text).toContain('3 values were masked. Masking goes by shape');
    expect(exportFileName(history.session(session.ref), format)).toBe(`claude-use-masked-00000001.${format}`);
  },
);

test('a full export is not masked, and only JSON can be one', async () => {
  const { history } = await historyOf([session]);
  expect(exported(history, { ref: session.ref, full: true })).toContain(KEY);
  expect(() => exported(history, { ref: session.ref, full: true, format: 'md' })).toThrow('Only JSON');
});

const PIECES = [
  '<script>',
  '<img src=x onerror=y>',
  '</pre>',
  '</details>',
  '<!--',
  '">',
  '```',
  '~~~',
  '\n',
  '\n\n',
  '    ',
  '> ',
  '- ',
  '`',
  '![a](https://example.com/a.png)',
  '![a]',
  '[a]: https://example.com/a.png',
  '[a](javascript:x)',
  'word',
];
const hostile = fc.array(fc.constantFrom(...PIECES), { maxLength: 8 }).map((pieces) => pieces.join(''));

function pageOf(render, text, other) {
  const facts = { ref: text, agent: text, title: text, cwd: text, createdAt: '2026-03-02T10:00:00Z' };
  const parts = [
    { type: 'text', text },
    { type: 'text', text: other },
    { type: 'reasoning', text },
    { type: 'context', label: text, text },
    { type: 'notice', kind: 'info', text },
    { type: 'plan', text, steps: [{ text, status: 'pending' }] },
    { type: 'image', mediaType: text, data: text },
    { type: 'tool', name: text, input: { [text]: text }, output: text, diff: `+${text}` },
  ];
  return [
    ...render(
      [
        {
          session: facts,
          facts: sessionFacts(facts),
          messages: ['user', 'assistant'].map((role) => ({ id: role, role, parts })),
        },
      ],
      () => 'footnote',
    ),
  ].join('');
}

test.each([
  ['HTML', (text, other) => pageOf(htmlExport, text, other)],
  ['Markdown', (text, other) => new MarkdownIt({ html: true }).render(pageOf(markdownExport, text, other))],
])('in %s, session text stays text', (_, page) => {
  fc.assert(
    fc.property(hostile, hostile, (text, other) => {
      const html = page(text, other);
      expect(html).not.toMatch(/<script|<img|<!--|href="javascript/);
      expect([html.split('<details>').length, html.split('</details>').length]).toEqual(
        Array(2).fill(text.includes('\n') ? 9 : 7),
      );
    }),
    { seed: 4, numRuns: 1500 },
  );
});
