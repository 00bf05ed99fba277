import { defineConfig } from "vitest/config";

export default defineConfig({
  plugins: [
    {
      // The tests run the real git, but start it from a smaller process, which is much faster.
      name: "launcher",
      transform: (code, id) =>
        id.endsWith("/src/repo/git.ts")
          ? code.replace('"node:child_process"', '"/__tests__/support/launcher/index.ts"')
          : undefined,
    },
    {
      // As the bundler does, this imports prompts as text.
      name: "markdown",
      transform: (text, id) => (id.endsWith(".md") ? `export default ${JSON.stringify(text)};` : undefined),
    },
  ],
  test: {
    include: ["__tests__/**/*.test.ts"],
    globalSetup: "__tests__/support/setup.ts",
    setupFiles: "__tests__/support/each-test.ts",
    // Files share a worker, so that src/ is loaded once. A test must leave no global state behind.
    isolate: false,
    // Concurrent tests wait for each other's git commands and bundles.
    testTimeout: 240_000,
    // Much of that time is waiting, so no core is kept free.
    maxWorkers: "100%",
  },
});
