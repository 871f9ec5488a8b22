import path from 'node:path';
import { expect, test } from 'vitest';
import { openSandbox } from './support/sandbox.ts';
import { SETUPS, type SetupName } from './support/setups.ts';

const PROMPT = 'Write down the tides';
const KEPT = [
  'const highTide = readAlmanac(harbour).highest;',
  'const meanTide = readAlmanac(harbour).average;',
];
const [OLD, NEW] = ['const lowTide = 7;', 'const lowTide = readAlmanac(harbour).lowest;'];
const content = `${[...KEPT, OLD].join('\n')}\n`;

/** Each agent's own calls that write a file, and then change a line of it. */
const CALLS = {
  kilo: (filePath) => [
    { name: 'write', input: { filePath, content } },
    { name: 'edit', input: { filePath, oldString: OLD, newString: NEW } },
  ],
  kimi: (file) => [
    { name: 'Write', input: { path: file, content } },
    { name: 'Edit', input: { path: file, old_string: OLD, new_string: NEW } },
  ],
  droid: (file) => [
    { name: 'Create', input: { file_path: file, content } },
    { name: 'Edit', input: { file_path: file, old_str: OLD, new_str: NEW } },
  ],
  omp: (file) => [
    { name: 'write', input: { path: file, content } },
    { name: 'edit', input: { input: `@@:open ${path.basename(file)}\n@@:find\n${OLD}\n@@:rep\n${NEW}\n` } },
  ],
};

test.each(Object.keys(CALLS))(
  '%s: its edits are blamed on it, and its tokens counted',
  async (name: SetupName) => {
    const sandbox = await openSandbox(name);
    const file = path.join(sandbox.project, 'tides.js');
    const calls = [...CALLS[name](file), SETUPS[name].shell('cat tides.js')];
    await sandbox.makeSession(name, PROMPT, ...calls.map((call) => ({ call })), 'Written.');
    await sandbox.rethread('refresh');

    const { sessions, lines } = await sandbox.rethread('blame', file);
    expect(sessions).toMatchObject([{ agent: name, prompt: PROMPT, model: expect.stringContaining('demo') }]);
    const [{ ref, tokens }] = sessions;
    expect(lines).toMatchObject([...KEPT, NEW].map((text) => ({ text, ref })));
    expect(tokens.output).toBeGreaterThan(0);
    expect(await sandbox.rethread('doctor')).toMatchObject({ damaged: [], unknownKinds: [] });
  },
);
