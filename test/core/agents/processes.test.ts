import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { processTree } from '../../../src/core/agents/toolkit/processes.ts';

test('the tree of a process has its children', async () => {
  const shell = spawn('/bin/sh', ['-c', '/bin/sleep 60 & echo $!; wait'], { detached: true });
  onTestFinished(() => void process.kill(-Number(shell.pid), 'SIGKILL'));
  const [child] = await once(shell.stdout, 'data');
  expect(processTree(shell.pid)).toEqual([shell.pid, Number(child)]);
});
