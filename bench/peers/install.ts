import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import path from 'node:path';
import { PACKAGE_ROOT } from '../../src/core/base/build.ts';

export const PEER_VERSIONS = { 'fast-resume': '2.14.0', agentsview: '0.46.1' };

export interface PeerPrograms {
  readonly fastResume: string;
  readonly agentsview: string;
}

/** From their makers' packages on PyPI, once. Both are native programs, and are timed without a Python launcher. */
export function installPeers(): PeerPrograms {
  const pins = Object.entries(PEER_VERSIONS).map((pin) => pin.join('=='));
  const folder = path.join(
    PACKAGE_ROOT,
    'node_modules/.cache/bench-peers',
    Object.values(PEER_VERSIONS).join('_'),
  );
  const programs = {
    fastResume: path.join(folder, 'bin/fr'),
    agentsview: path.join(folder, 'agentsview/bin/agentsview'),
  };
  if (Object.values(programs).every((program) => fs.existsSync(program))) return programs;

  console.error(`Installing ${pins.join(' and ')}…`);
  const flags = ['--quiet', '--upgrade', '--only-binary', ':all:', '--target', folder];
  if (
    spawnSync('python3', ['-m', 'pip', 'install', ...flags, ...pins], { stdio: ['ignore', 2, 2] }).status !==
    0
  )
    throw new Error(
      'The peers could not be installed, which needs python3 and pip. --no-peers leaves them out.',
    );
  fs.chmodSync(programs.agentsview, 0o755);
  return programs;
}
