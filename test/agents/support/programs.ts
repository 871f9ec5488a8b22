import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

/** Refuses unless the run is cut off from the network, so that no agent can reach a real service. */
function installedFolder() {
  const folder = process.env.RETHREAD_TEST_PROGRAMS;
  const isOffline = Object.keys(os.networkInterfaces()).join() === 'lo';
  if (!folder || !isOffline) throw new Error('Run these tests with `npm run test:agents [-- FILE]`.');
  return folder;
}

const quoted = (word: string) => `'${word.replaceAll("'", `'\\''`)}'`;

/** Makes `name` a command in the folder. */
export function addCommand(bin: string, name: string, command: string[]) {
  const script = `#!/bin/sh\nexec ${command.map(quoted).join(' ')} "$@"\n`;
  fs.writeFileSync(path.join(bin, name), script, { mode: 0o755 });
}

/** Makes installed programs into commands. Scripts get the `bun` among them, or else the newer Node, while Rethread keeps the one under test. */
export function addPrograms(bin: string, programs: Record<string, string>) {
  const folder = installedFolder();
  for (const [name, relative] of Object.entries(programs)) {
    const file = path.join(folder, relative);
    const runtime = path.join(folder, programs.bun ?? 'node/bin/node');
    addCommand(bin, name, /\.m?js$/.test(file) ? [runtime, file] : [file]);
  }
}
