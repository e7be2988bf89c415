import { defineConfig } from "vitest/config";

const inBrowser = (name, browser, include) => ({
  test: { name, include, provide: { browser }, testTimeout: 600_000, hookTimeout: 600_000 },
});

export default defineConfig({
  test: {
    // By default one core is left idle, which on two cores doubles the time.
    maxWorkers: "100%",
    projects: [
      // Files share their modules, which saves a third of the time. So a test must undo what it mocks.
      {
        test: {
          name: "unit",
          isolate: false,
          restoreMocks: true,
          unstubEnvs: true,
          include: ["test/**/*.test.js"],
          exclude: ["test/e2e/**"],
          testTimeout: 120_000,
        },
      },
      inBrowser("e2e", "chromium", ["test/e2e/**/*.test.js"]),
      inBrowser("firefox", "firefox", ["test/e2e/{explore,your-data,report}.test.js"]),
    ],
  },
});
