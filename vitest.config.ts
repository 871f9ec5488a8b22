import { defineConfig } from 'vitest/config';

// Each of these files keeps a small machine busy, so they take turns.
const SLOW = { fileParallelism: false, testTimeout: 300_000, hookTimeout: 120_000 };

// Real agents and editors now and then drop a key or stall while they start.
const THIRD_PARTY = { ...SLOW, retry: 1 };

export default defineConfig({
  test: {
    globalSetup: 'test/support/bundle-first.ts',
    // By default one core is left idle, which is half of a small machine.
    maxWorkers: '100%',
    projects: [
      { test: { name: 'quick', include: ['test/{core,live,apps,bench}/**/*.test.ts'], testTimeout: 60_000 } },
      {
        test: {
          name: 'browser',
          include: ['test/browser/*.test.ts'],
          ...SLOW,
          expect: { poll: { timeout: 30_000 } },
        },
      },
      { test: { name: 'agents', include: ['test/agents/*.test.ts'], ...THIRD_PARTY } },
      {
        test: {
          name: 'vscode',
          include: ['test/vscode/*.test.ts'],
          ...THIRD_PARTY,
          expect: { poll: { timeout: 120_000 } },
        },
      },
      {
        test: {
          name: 'faults',
          include: ['test/faults/*.test.ts'],
          ...SLOW,
          testTimeout: 1_800_000,
          expect: { poll: { timeout: 60_000 } },
        },
      },
      { test: { name: 'sync', include: ['test/sync/*.test.ts'], ...SLOW } },
      { test: { name: 'install', include: ['test/install/*.test.ts'], ...SLOW } },
    ],
  },
});
