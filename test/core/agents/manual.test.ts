import path from 'node:path';
import { expect, test } from 'vitest';
import { agentsPage } from '../../../scripts/agents-table.ts';

test('the table in docs/agents.md is as `npm run docs:agents` writes it', () => {
  const { current, wanted } = agentsPage(path.resolve(import.meta.dirname, '../../..'));
  expect(current).toBe(wanted);
});
