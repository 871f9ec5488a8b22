import { expect, onTestFinished, test, vi } from 'vitest';
import {
  appData,
  CODE_EDITORS,
  CURSOR_EDITOR,
  editorHolding,
  inEditors,
  VS_CODE_BUILDS,
} from '../../../src/core/agents/toolkit/app-folders.ts';

test.each([
  ['linux', {}, '/home/dev/.config'],
  ['linux', { XDG_CONFIG_HOME: '/settings' }, '/settings'],
  ['darwin', { XDG_CONFIG_HOME: '/settings' }, '/home/dev/Library/Application Support'],
  ['win32', { APPDATA: '/roaming' }, '/roaming'],
] as const)('on %s with %j, apps keep their data in %s', (system, env, folder) => {
  const platform = vi.spyOn(process, 'platform', 'get').mockReturnValue(system);
  onTestFinished(() => platform.mockRestore());
  expect(appData(env, '/home/dev')).toBe(folder);
  expect(inEditors(VS_CODE_BUILDS, 'x').root(env, '/home/dev')).toBe(`${folder}/Code/User/x`);
});

test.each(CODE_EDITORS)('every root of $label leads back to it', (editor) => {
  const { root, otherRoots } = inEditors([editor], 'globalStorage/some.extension');
  for (const folder of [root({}, '/home/User'), ...otherRoots({}, '/home/User')])
    expect(editorHolding(folder), folder).toBe(editor);
});

test('a root of another system is known too, and any other folder is not', () => {
  expect(editorHolding('C:\\Users\\dev\\AppData\\Roaming\\Cursor\\User')).toBe(CURSOR_EDITOR);
  expect(editorHolding('/home/dev/.cline/data')).toBeUndefined();
});
