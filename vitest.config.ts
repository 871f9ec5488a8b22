import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    globalSetup: 'test/support/bundle-first.ts',
    projects: [
      { test: { name: 'quick', include: ['test/{core,live,apps}/**/*.test.ts'], testTimeout: 60_000 } },
    ],
  },
});
