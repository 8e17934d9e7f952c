import { defineConfig } from 'vitest/config';

// Whole-daemon scenarios start processes, which is slow on a small, busy machine.
// A shared CI machine can also stall for seconds. A test that needed its second try is marked.
const limits = { testTimeout: 60_000, hookTimeout: 60_000, retry: process.env.CI ? 1 : 0 };

export default defineConfig({
  test: {
    projects: [
      {
        test: {
          ...limits,
          name: 'core',
          include: ['test/**/*.test.ts'],
          exclude: ['test/peers/**', 'test/install/**'],
        },
      },
      { test: { ...limits, name: 'peers', include: ['test/peers/**/*.test.ts'] } },
      { test: { name: 'install', include: ['test/install/*.test.ts'], testTimeout: 900_000 } },
    ],
  },
});
