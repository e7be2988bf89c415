import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    projects: [
      { test: { name: "unit", include: ["test/**/*.test.js"], exclude: ["test/e2e/**"], testTimeout: 120_000 } },
      { test: { name: "e2e", include: ["test/e2e/**/*.test.js"], testTimeout: 600_000, hookTimeout: 600_000 } },
    ],
  },
});
