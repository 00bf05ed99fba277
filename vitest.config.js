import { defineConfig } from "vitest/config";

export default defineConfig({
  // As the bundler does, this imports prompts as text.
  plugins: [
    {
      name: "markdown",
      transform: (text, id) => (id.endsWith(".md") ? `export default ${JSON.stringify(text)};` : undefined),
    },
  ],
  test: {
    include: ["__tests__/**/*.test.ts"],
    globalSetup: "__tests__/support/setup.ts",
    // Tests start git, servers and the built bundles, and Octokit spaces its writes a second apart.
    testTimeout: 240_000,
    // Much of that time is waiting, so no core is kept free.
    maxWorkers: "100%",
  },
});
