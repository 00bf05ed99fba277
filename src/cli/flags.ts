import { type Command, InvalidArgumentError, Option } from "commander";
import { closestChoice, didYouMean } from "../util/did-you-mean.ts";

const FORMATS = ["text", "json", "markdown", "sarif"] as const;
export type Format = (typeof FORMATS)[number];

export const collect = (value: string, earlier: string[] = []) => [...earlier, value];

export const numberParser = (isValid: (value: number) => boolean, advice: string) => (text: string) => {
  if (!isValid(Number(text))) throw new InvalidArgumentError(advice);
  return Number(text);
};

export function formatOption(formats: readonly string[]): Option {
  const inAnyCase = (typed: string) => {
    if (formats.includes(typed.toLowerCase())) return typed.toLowerCase();
    throw new InvalidArgumentError(
      `${didYouMean(closestChoice(typed, formats))}Use one of ${formats.join(", ")}.`,
    );
  };
  return new Option("--format <format>", "how to print the result")
    .choices(formats)
    .argParser(inAnyCase)
    .default("text");
}

export function withSettingOptions(command: Command): Command {
  return withReviewerOptions(
    command.option("--fail-on <verdict>", "no-go, changes or never (default: no-go)"),
  );
}

export function withReviewerOptions(command: Command): Command {
  return command
    .option("--config <file>", "the config file (default: .github/plangate.yml or .yaml)")
    .option(
      "--model <provider/name>",
      "the reviewer, or command/CMD for a local agent; repeat for a panel",
      collect,
    )
    .option("--base-url <url>", "the address of a compatible server")
    .option("--depth <depth>", "standard, or thorough for every role (default: standard)")
    .option("--author-model <name>", "the model that wrote the plan")
    .option(
      "--dependencies <dir>",
      "a folder of installed dependencies, or off; repeat for several",
      collect,
    );
}

export function withChangeOptions(command: Command): Command {
  command
    .option("--repo <dir>", "a work tree or a bare repository", ".")
    .option("--base <rev>", "treat base..head as a pull request")
    .option("--head <rev>", "the commit to read (default: the working tree)")
    .addOption(formatOption(FORMATS));
  return withSettingOptions(command).option(
    "--ledger <file>",
    "remember findings and dismissals in this file, and reuse unchanged work",
  );
}
