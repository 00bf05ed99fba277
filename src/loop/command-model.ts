import { familyOf } from "../models/family.ts";
import type { Model, ToolSpec } from "../models/model.ts";
import { digest } from "../text.ts";
import { endOf, runShell } from "./shell.ts";

const NO_TOKENS = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
const LONGEST_LABEL = 40;
const MOST_STARTS_TRIED = 200;

/** A local agent as a reviewer. It reads with its own tools, and what it prints is taken as its submission. */
export function commandModel(command: string, folder: () => string): Model {
  // A command line may hold a secret, and reports get posted.
  const program =
    command
      .replace(/^(?:\w+=(?:"[^"]*"|'[^']*'|\S*)\s+)*["']?/, "")
      .split(/[\s"']/)[0]
      ?.split(/[/\\]/)
      .at(-1) ?? "";
  return {
    label: `command/${program.slice(0, LONGEST_LABEL)}#${digest(command, 4)}`,
    family: familyOf(program),
    costOf: () => undefined,
    async start(system, tools, commit) {
      const [submit] = tools.slice(-1) as [ToolSpec];
      // Each run of the command starts afresh, so it is given all that went before.
      const transcript = [system, howToAnswer(submit, commit)];
      return async ({ results, text }, signal) => {
        transcript.push(
          ...results.map((result) => result.text),
          ...(text ? [text] : []),
          "Print the JSON object, and nothing else.",
        );
        const { failure, stdout, output } = await runShell(command, {
          folder: folder(),
          input: `${transcript.join("\n\n")}\n`,
          signal,
        });
        if (failure) throw new Error(`the command ${failure}: ${endOf(output, 3)}`);
        const json = submissionIn(stdout, submit);
        transcript.push(`You printed:\n${json ?? endOf(stdout, 20)}`);
        return {
          calls: json ? [{ id: "answer", name: submit.name, arguments: json }] : [],
          tokens: NO_TOKENS,
        };
      };
    },
  };
}

function howToAnswer({ name, schema }: ToolSpec, commit: string | undefined): string {
  const place = commit
    ? `The code in question is commit ${commit} of the repository in the current folder. If the files there differ from it, use \`git show ${commit}:PATH\` and \`git grep PATTERN ${commit}\`.`
    : "The code in question is in the current folder.";
  return `## How to work here

You lack the tools named above, so read and search with your own. ${place} Change no file, and read no commit message. In place of calling \`${name}\`, print its arguments as one JSON object of this schema:

${JSON.stringify(schema)}`;
}

/** The last JSON in what an agent printed: bare, after some prose, in a code block, or as the `result` of an envelope. */
function submissionIn(stdout: string, submit: ToolSpec): string | undefined {
  const keys = Object.keys(submit.schema.properties ?? {});
  const text = stdout.replace(/^\ufeff/, "");
  const starts = [...text.matchAll(/(?<=^|: |```(?:json)? ?)[{[]/gm)].map(({ index }) => index);
  for (const start of starts.slice(-MOST_STARTS_TRIED).reverse()) {
    const block = text.slice(start).split(/^```/m)[0] ?? "";
    const value = parsed(block.slice(0, block.lastIndexOf(block.startsWith("{") ? "}" : "]") + 1));
    // Only a list that is the whole answer: an empty one in passing must not read as "no findings".
    if (Array.isArray(value) && keys.length === 1 && /^\s*(?:```\w*\s*)?$/.test(text.slice(0, start)))
      return JSON.stringify({ [keys[0] ?? ""]: value });
    if (!(value instanceof Object)) continue;
    if (keys.some((key) => key in value)) return JSON.stringify(value);
    if ("result" in value && typeof value.result === "string") return submissionIn(value.result, submit);
  }
  return undefined;
}

function parsed(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
