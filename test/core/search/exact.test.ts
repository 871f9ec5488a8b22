import { expect, test } from 'vitest';
import { historyOf } from '../../support/history.ts';
import { uuid } from '../../support/scratch.ts';
import { claudeCall, claudeResult, claudeStore } from '../../support/stores/claude.ts';

test('an exact search guesses nothing', async () => {
  const { history } = await historyOf([
    claudeStore(1, ['my court testimony', 'ok']),
    claudeStore(2, ['one test', 'ok']),
    claudeStore(3, ['testing the deploy to staging', 'ok']),
    claudeStore(4, [
      'outage',
      claudeCall('c', 'Bash', { command: './deploy -prod' }),
      claudeResult('c', 'ok'),
    ]),
  ]);
  const found = (query) => history.search(query, { exact: true }).sessions.map(({ id }) => id);
  expect(found('test')).toEqual([uuid(2)]);
  expect(found('deploy -prod')).toEqual([uuid(3)]);
  expect(found('staging -test')).toEqual([]);
  expect(found('testimny')).toEqual([]);
  expect(found('my court testimony outage')).toEqual([]);
  expect(found('the court testimony')).toEqual([]);
  expect(() => found('my own court testimony after:then')).toThrow(/after:/);
});
