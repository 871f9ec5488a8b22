// Ways to spoil a file. Each takes its choices from a list of numbers, so that a case can be printed and repeated.
import fs from 'node:fs';
import { parseJson } from '../../../src/core/base/json.ts';
import { Database } from '../../../src/core/base/sqlite.ts';

const ODD = [
  undefined,
  null,
  true,
  -1,
  0,
  0.5,
  1e308,
  2 ** 53,
  [],
  [[]],
  [null],
  {},
  { length: 1e9 },
  '',
  ' ',
  '__proto__',
  'constructor',
  '\0',
  '\ud83d',
  '../..',
  '-x',
  '%',
  '{',
  'x'.repeat(5000),
  '+275760-09-13T00:00:00Z',
  JSON.parse('{"__proto__":{"type":"text"},"toString":1}'),
];

export const pick = (items, draw) => items[draw % items.length];

function valuesIn(value) {
  const found = [];
  JSON.stringify(value, (_key, one) => (found.push(one), one));
  return found;
}

/** One value at any depth becomes an odd one, or another of the same text, which makes cycles of ids. */
export function withOddValue(text, [place, choice], donors = text) {
  const value = parseJson(text);
  if (value === undefined) return text;
  let left = place % valuesIn(value).length;
  const odd = pick(choice % 3 ? ODD : valuesIn(parseJson(donors) ?? parseJson(text)), choice >> 2);
  return JSON.stringify(value, (_key, one) => (left-- === 0 ? odd : one)) ?? '';
}

export function withOddBytes(bytes, [place, choice]) {
  const at = place % (bytes.length + 1);
  const noise = Buffer.alloc(1 + (choice % 3) ** 5, choice >> 4);
  const [head, tail] = [bytes.subarray(0, at), bytes.subarray(at)];
  return Buffer.concat(
    pick([[head], [tail], [head, noise, tail], [head, noise, tail.subarray(noise.length)]], choice >> 12),
  );
}

function withOddLine(text, [line, other, ...draws]) {
  const lines = text.split('\n');
  const [at, donor] = [line % lines.length, pick(lines, other)];
  const replacement = pick(
    [[], [donor, lines[at]], ...Array(6).fill([withOddValue(lines[at], draws, donor)])],
    other >> 8,
  );
  return lines.toSpliced(at, 1, ...replacement).join('\n');
}

function spoilCell(file, [table, row, column, ...draws]) {
  const db = new Database(file);
  try {
    const tables = db.all<{ name: string }>("SELECT name FROM sqlite_schema WHERE type = 'table'");
    const cells = tables.flatMap(({ name }) =>
      db
        .all(`SELECT rowid AS fuzzed, * FROM "${name}"`)
        .flatMap(({ fuzzed, ...fields }) =>
          Object.entries(fields).map(([field, value]) => ({ name, fuzzed, field, value })),
        ),
    );
    const documents = cells.filter(({ value }) => value instanceof Uint8Array || /^[[{]/.test(String(value)));
    const { name, fuzzed, field, value } = pick(table % 2 && documents.length > 0 ? documents : cells, row);
    const text =
      typeof value === 'string' || value instanceof Uint8Array ? Buffer.from(value).toString() : '';
    const plain = pick(
      [...ODD.filter((one) => one === null || /string|number/.test(typeof one)), pick(cells, column).value],
      column >> 4,
    );
    const spoilt =
      column % 4 === 0 || text === ''
        ? plain
        : typeof parseJson(text) === 'object'
          ? withOddValue(text, draws)
          : withOddBytes(Buffer.from(value), draws);
    db.exec('PRAGMA synchronous = OFF');
    db.run(
      `UPDATE OR IGNORE "${name}" SET "${field}" = ? WHERE rowid = ?`,
      value instanceof Uint8Array && typeof spoilt === 'string' ? Buffer.from(spoilt) : spoilt,
      fuzzed,
    );
    db.exec('PRAGMA wal_checkpoint(TRUNCATE)');
  } catch {
    // An earlier change broke the file, it has no rows, or the column does not take this value.
  } finally {
    db.close();
  }
}

export function spoilFile(file, [way, ...draws]) {
  const bytes = fs.readFileSync(file);
  const text = bytes.toString();
  if (way % 8 === 0) fs.writeFileSync(file, withOddBytes(bytes, draws));
  else if (text.startsWith('SQLite format')) spoilCell(file, draws);
  else fs.writeFileSync(file, file.endsWith('.json') ? withOddValue(text, draws) : withOddLine(text, draws));
}
