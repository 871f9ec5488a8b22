import { expect, test } from 'vitest';
import { toolPart } from '../../../src/core/agents/toolkit/parts.ts';
import { editsOf, hasFailed } from '../../../src/core/session/progress/edits.ts';

const PATCH = '*** Begin Patch\n*** Update File: a.ts\n@@\n-old\n+new\n*** End Patch';
const DIFF = '--- a.ts\n+++ a.ts\n@@ -1 +1 @@\n-old\n+new\n';

const changesOf = (call) =>
  editsOf(toolPart(call)).map(({ path, lines }) =>
    [path, ...lines.filter((line) => /^[-+]./.test(line))].join(' '),
  );

test.each([
  ['Edit', { file_path: 'a.ts', old_string: 'old', new_string: 'new' }],
  ['MultiEdit', { file_path: 'a.ts', edits: [{ old_string: 'old', new_string: 'new' }] }],
  ['StrReplace', { path: 'a.ts', old_string: 'old', new_string: 'new' }],
  ['edit', { filePath: 'a.ts', oldString: 'old', newString: 'new' }],
  ['edit', { path: 'a.ts', edits: [{ oldText: 'old', newText: 'new' }] }],
  ['edit', { path: 'a.ts', old_str: 'old', new_str: 'new' }],
  ['fs_write', { command: 'str_replace', path: 'a.ts', old_str: 'old', new_str: 'new' }],
  ['strReplace', { path: 'a.ts', oldStr: 'old', newStr: 'new' }],
  ['patch', { mode: 'replace', path: 'a.ts', old_string: 'old', new_string: 'new' }],
  ['patch', { mode: 'patch', patch: PATCH }],
  ['apply_patch', PATCH],
  ['apply_patch', { patchText: PATCH }],
  ['shell', { command: ['apply_patch', PATCH] }],
  ['exec_command', { cmd: `apply_patch <<'EOF'\n${PATCH}\nEOF` }],
  ['exec', `text(await tools.apply_patch(${JSON.stringify(PATCH)}));`],
])('%s replaces a line: %j', (name, input) => {
  expect(changesOf({ name, input })).toEqual(['a.ts -old +new']);
});

test.each([
  ['Write', { file_path: 'a.ts', content: 'new\n' }],
  ['Write', { path: 'a.ts', contents: 'new\n' }],
  ['create', { path: 'a.ts', file_text: 'new\n' }],
  ['fs_write', { command: 'create', path: 'a.ts', file_text: 'new\n' }],
  ['fsWrite', { path: 'a.ts', text: 'new\n' }],
  ['Bash', { command: "cat > a.ts <<'EOF'\nnew\nEOF" }],
  ['Bash', { command: 'mkdir -p x && cat <<END >> "a.ts"\nnew\nEND\nnpm test' }],
  ['run_shell_command', { command: 'cat <<EOF | tee a.ts\nnew\nEOF' }],
])('%s writes a file: %j', (name, input) => {
  expect(changesOf({ name, input })).toEqual(['a.ts +new']);
});

test('a recorded diff is preferred to the input, also for several files', () => {
  expect(changesOf({ name: 'Write', input: { path: 'a.ts', content: 'kept\nnew' }, diff: DIFF })).toEqual([
    'a.ts -old +new',
  ]);
  const files = ['a.ts', 'b.ts'].map((path) => ({ path, action: 'edit' }));
  const diff = `${DIFF}--- b.ts\n+++ b.ts\n+other`;
  expect(changesOf({ name: 'apply_patch', files, diff })).toEqual(['a.ts -old +new', 'b.ts +other']);
});

test('a shell writes in the folder that it is in', () => {
  const input = { cmd: 'cd src && cat > a.ts <<EOF\nnew\nEOF', workdir: '/home/dev/shop' };
  expect(changesOf({ name: 'exec_command', input })).toEqual(['/home/dev/shop/src/a.ts +new']);
});

test('reading, showing a diff and feeding a program are no edits', () => {
  for (const call of [
    { name: 'Read', input: { file_path: 'a.ts' } },
    { name: 'str_replace_editor', input: { command: 'view', path: 'a.ts' } },
    { name: 'bash', input: { command: 'git diff' }, diff: DIFF },
    { name: 'Bash', input: { command: 'python3 - <<EOF > out.txt\nprint(1)\nEOF' } },
    { name: 'Bash', input: { command: 'git commit -m "$(cat <<\'EOF\'\nFix\nEOF\n)"' } },
  ])
    expect(changesOf(call)).toEqual([]);
});

test('a file that quotes a patch is one file', () => {
  const [only, other] = editsOf(
    toolPart({ name: 'Write', input: { file_path: 'notes.md', content: PATCH } }),
  );
  expect([only?.path, other]).toEqual(['notes.md', undefined]);
});

test('a patch that Codex refused has failed, though it has no exit code', () => {
  expect(hasFailed({ output: 'apply_patch verification failed: no such lines' })).toBe(true);
  expect(hasFailed({ output: 'Success. Updated the following files' })).toBe(false);
});
