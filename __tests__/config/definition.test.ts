import { expect, test } from "vitest";
import { parseDefinition } from "../../src/config/definition.ts";
import { toolsFor } from "../../src/review/tools/toolbox.ts";

const read = (text, path = "agents/critic.md") => parseDefinition({ path, bytes: Buffer.from(text) });
const ALL = ["read", "grep", "glob"];

test.each([
  '---\nname: money\ntools: ["Read", "Grep"]\nmodel: opus\n---\n\nMind the rounding.\n',
  "\ufeff---\r\nname: money\r\ntools: Read, Grep\r\nmodel: Opus\r\ncolor: red\r\n--- \r\nMind the rounding.",
  "---\nname: 'money'\ntools:\n- Read\n- Grep\nmodel: claude-opus-5-6 # the strongest\ncustomInstructions: |\n  Mind the rounding.\n---",
  '\n---\nname: money\ndescription: Use it so. Examples: <example>Context: a plan\nuser: "look: here\n</example>\ntools: Read Grep\nmodel: anthropic/claude-opus-5-6\n---\nMind the rounding.',
])("%j loads as it is", (text) => {
  expect(read(text)).toMatchObject({
    name: "money",
    prompt: "Mind the rounding.",
    model: { name: { provider: "anthropic", name: "claude-opus-5-6" } },
    tools: ["Read", "Grep"],
  });
});

test.each([
  ["Mind the rounding.", "a.md"],
  ["model: inherit\ncustomInstructions: >\n  Mind the\n  rounding.\n", "a.yml"],
])("%j in %s is a prompt alone", (text, path) => {
  expect(read(text, path)).toMatchObject({ name: "a", prompt: "Mind the rounding.", model: undefined });
});

test("a prompt may be a list, and another tool's spelling names no model", () => {
  const { prompt, model } = read(
    "---\nmodel: claude-sonnet-4.5\ncustomInstructions:\n  - Money: whole cents\n  - Be brief\n---\n",
  );
  expect([prompt, model.name]).toEqual(["Money: whole cents\nBe brief", undefined]);
});

test.each([
  ["[Glob, read_file]", ["read", "glob"]],
  ["[codebase, search/usages]", ALL],
  ["*", ALL],
  ["Bash, Write", ALL],
  ["[]", []],
  ["{ write: false, grep: false }", ALL.filter((name) => name !== "grep")],
])("tools: %s", (tools, offered) => {
  expect(toolsFor({}, read(`---\ntools: ${tools}\n---\n`)).map(({ name }) => name)).toEqual(offered);
});

test.each([
  ["---\ntools: [Read\n---\n", '"tools" in agents/critic.md is not valid YAML'],
  ["---\nname: money\nMind the rounding.", "never ends"],
  ["-\0-\0-\0", "not UTF-8"],
])("%j is refused", (text, message) => {
  expect(() => read(text)).toThrow(message);
});
