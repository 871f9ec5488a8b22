import fs from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { saveForLaunch } from '../../../src/core/context/thread-server.ts';
import { scratchFolder } from '../../support/scratch.ts';

test('a file for a launch that a full disk left empty is written again', () => {
  const env = { HOME: scratchFolder() };
  const file = saveForLaunch(env, 'servers.json', '{"servers":[]}');
  fs.truncateSync(file);

  expect(saveForLaunch(env, 'servers.json', '{"servers":[]}')).toBe(file);
  expect(fs.readFileSync(file, 'utf8')).toBe('{"servers":[]}');
  expect(fs.readdirSync(path.dirname(file))).toEqual(['servers.json']);
});
