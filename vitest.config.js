import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";
import { BaseSequencer } from "vitest/node";

/** Starts the slow files first, so that no worker is left with a long one at the end. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    // The loop's tests and the e2e tests start many programs, which is cheapest while the worker is still small.
    const order = [/\/loop\//, /\/e2e\//, /\.slow\./, /./];
    const rank = ({ moduleId }) => order.findIndex((pattern) => pattern.test(moduleId));
    return files.toSorted((a, b) => rank(a) - rank(b));
  }
}

export default defineConfig({
  plugins: [
    {
      // The tests run the real git, but start it from a shell, which is much faster.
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
    // The runs make much short-lived garbage, and a larger young generation collects it less often.
    execArgv: ["--max-semi-space-size=64"],
    sequence: { sequencer: SlowFirst },
    // Concurrent tests wait for each other's git commands and bundles.
    testTimeout: 240_000,
    // A worker often waits for git or a server, so there is one more worker than there are cores.
    maxWorkers: availableParallelism() + 1,
  },
});
