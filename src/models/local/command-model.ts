import { digest } from "../../util/text.ts";
import { AS_REVIEWER } from "../agent.ts";
import { familyOf } from "../family.ts";
import { type Model, NO_TOKENS, type ToolSpec } from "../model.ts";
import { lastLines, runShell } from "./shell.ts";

const MAX_LABEL_LENGTH = 40;

/** Uses a shell command as a reviewer. The command reads with its own tools, and what it prints is its answer. */
export function commandModel(command: string, folder: () => string): Model {
  // The label shows only the program's name, because a command line may contain a secret and reports get posted.
  const program =
    command
      .replace(/^(?:\w+=(?:"[^"]*"|'[^']*'|\S*)\s+)*["']?/, "")
      .split(/[\s"']/)[0]
      ?.split(/[/\\]/)
      .at(-1) ?? "";
  return {
    label: `command/${program.slice(0, MAX_LABEL_LENGTH)}#${digest(command, 4)}`,
    family: familyOf(program),
    isCommand: true,
    costOf: () => undefined,
    async start(system, tools, commit) {
      const [submit] = tools.slice(-1) as [ToolSpec];
      // The command remembers nothing between runs, so each run gets the whole conversation.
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
          env: { [AS_REVIEWER]: "1" },
          signal,
        });
        if (failure) throw new Error(`the command ${failure}: ${lastLines(output, 3)}`);
        const json = answerIn(stdout, submit);
        transcript.push(`You printed:\n${json ?? lastLines(stdout, 20)}`);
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

const MAX_FALSE_STARTS = 200;

/**
 * Finds the JSON answer in a command's output. It may stand alone, among prose, in a code block, or in the `result`
 * field of a wrapper object. Two different answers, or a malformed one, count as no answer, because a draft must never
 * be taken for "no findings".
 */
function answerIn(stdout: string, submit: ToolSpec): string | undefined {
  const keys = Object.keys(submit.schema.properties ?? {});
  const answers = new Set<string | undefined>();
  const opening = /\{\s*"/g;
  let falseStarts = 0;
  for (let match = opening.exec(stdout); match; match = opening.exec(stdout)) {
    const text = balancedFrom(stdout, match.index);
    const value = parseJson(text);
    if (!(value instanceof Object)) {
      if (keys.some((key) => text.includes(`"${key}"`)) || ++falseStarts > MAX_FALSE_STARTS) return undefined;
      continue;
    }
    opening.lastIndex = match.index + text.length;
    if ("is_error" in value && value.is_error) return undefined;
    if (keys.some((key) => key in value)) answers.add(JSON.stringify(value));
    else if ("result" in value && typeof value.result === "string")
      answers.add(answerIn(value.result, submit));
  }
  return answers.size === 1 ? [...answers][0] : undefined;
}

/** The text from the brace at `start` to its closing brace, or to the end if it is never closed. */
function balancedFrom(text: string, start: number): string {
  const token = /\\.|["{}]/gs;
  token.lastIndex = start;
  let [depth, isInString] = [0, false];
  for (let match = token.exec(text); match; match = token.exec(text)) {
    if (match[0] === '"') isInString = !isInString;
    else if (!isInString && match[0] === "{") depth++;
    else if (!isInString && match[0] === "}" && --depth === 0) return text.slice(start, token.lastIndex);
  }
  return text.slice(start);
}

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch {
    return undefined;
  }
}
