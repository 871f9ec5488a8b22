import { expect, test } from 'vitest';
import { withTilde } from '../../../src/core/session/labels.ts';

test.each([
  ['/home/a/shop', '/home/a', '~/shop'],
  ['/home/a/shop', '/home/a/', '~/shop'],
  ['/home/a', '/home/a/', '~'],
  ['/home/ab', '/home/a', '/home/ab'],
  ['/srv/shop', '/', '/srv/shop'],
  ['C:\\Users\\a\\shop', 'C:\\Users\\a', '~\\shop'],
])('%s, with the home %s, is shown as %s', (file, home, shown) => {
  expect(withTilde(file, home)).toBe(shown);
});
