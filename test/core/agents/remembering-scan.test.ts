import fs from 'node:fs';
import path from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { RememberingScan } from '../../../src/core/agents/toolkit/remembering-scan.ts';
import { StoreScan } from '../../../src/core/agents/toolkit/store-scan.ts';
import { scratchHome } from '../../support/scratch.ts';

const folder = fc.array(fc.constantFrom('a', 'B', 'é', '.hidden'), { maxLength: 2 });
const file = fc
  .tuple(folder, fc.constantFrom('x.json', 'Y.md', 'ü.txt'))
  .map((parts) => parts.flat().join('/'));
const question = fc
  .array(fc.constantFrom('a', 'b', 'B', 'é', '.hidden', '.', 'link', 'lost', 'x.json', 'Y.md', 'ü.txt'), {
    maxLength: 3,
  })
  .map((parts) => parts.join('/'));

test('answering from listings equals asking the file system', () => {
  const property = fc.property(fc.array(file), fc.array(question, { minLength: 20 }), (files, questions) => {
    const root = scratchHome(Object.fromEntries(files.map((name) => [name, name])));
    fs.symlinkSync('a', path.join(root, 'link'));
    if (files.length % 2) fs.symlinkSync('nowhere.txt', path.join(root, 'lost'));
    const [plain, remembering] = [new StoreScan(root), new RememberingScan(root)];
    for (const asked of [...questions, ...files]) {
      expect(remembering.measure([asked])).toEqual(plain.measure([asked]));
      expect(remembering.walk(asked)).toEqual(plain.walk(asked));
    }
  });
  fc.assert(property, { seed: 1, numRuns: 40 });
});
