import { familyOf } from "../models/family.ts";
import type { Model, ToolSpec } from "../models/model.ts";
import { digest } from "../util/text.ts";
import { answerIn } from "./answer.ts";
import { endOf, runShell } from "./shell.ts";

const NO_TOKENS = { input: 0, cacheRead: 0, cacheWrite: 0, output: 0 };
const LONGEST_LABEL = 40;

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
          "Print exactly one valid JSON object, and nothing else.",
        );
        const { failure, stdout, output } = await runShell(command, {
          folder: folder(),
          input: `${transcript.join("\n\n")}\n`,
          signal,
        });
        if (failure) throw new Error(`the command ${failure}: ${endOf(output, 3)}`);
        const json = answerIn(stdout, Object.keys(submit.schema.properties ?? {}));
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

This overrules what is said above of tools and tool calls. You lack those tools, so read and search with your own. ${place} Change no file, and read no commit message. In place of calling \`${name}\`, print its arguments as one JSON object of the schema below. If a repair is needed, you will be run again.

${JSON.stringify(schema)}`;
}
