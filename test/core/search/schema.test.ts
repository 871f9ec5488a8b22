import { expect, test } from 'vitest';
import { checksum } from '../../../src/core/base/bytes.ts';
import { INDEX_VERSION, SCHEMA } from '../../../src/core/index/schema.ts';

// An index that keeps its version is used as it is, and every write to a changed table then fails.
test('a changed schema has a new version', () => {
  expect({ version: INDEX_VERSION, schema: checksum(SCHEMA) }).toEqual({ version: 13, schema: 4141151680 });
});
