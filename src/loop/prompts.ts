import { decode, digest } from "../util/text.ts";
import coder from "./prompts/coder.md";
import plan from "./prompts/plan.md";
import tester from "./prompts/tester.md";
import type { Run } from "./run.ts";

/** Wraps text in a tag. The tag's name includes the text's digest, so the text cannot contain the closing tag. */
function enclosed(name: string, text: string): string {
  const tag = `${name}-${digest(text, 8)}`;
  return `<${tag}>\n${text.trim()}\n</${tag}>`;
}

const joined = (...parts: string[]) =>
  `${parts
    .map((part) => part.trim())
    .filter(Boolean)
    .join("\n\n")}\n`;
const planSection = (run: Run) =>
  `The plan, which is ${run.plan}:\n${enclosed("plan", decode(run.worktree.read(run.plan) ?? new Uint8Array()))}`;
const testsSection = ({ state }: Run) =>
  state.flags.test ? `The tests are run with: ${state.flags.test}` : "";

export function plannerPrompt(run: Run, path: string): string {
  const delivery = `Save the plan as ${path}, or print it and nothing else. Save phases beside that path, under names that sort in their order.`;
  return joined(plan, delivery, testsSection(run), `The task:\n${enclosed("task", run.state.task ?? "")}`);
}

export function revisionPrompt(run: Run): string {
  const { task, feedback } = run.state;
  return joined(
    `Revise the plan below. Change only what the findings need, keep its goal, and write no code. Edit ${run.plan}, or print the whole revised plan and nothing else.`,
    task ? `It is for this task:\n${enclosed("task", task)}` : "",
    planSection(run),
    feedback,
  );
}

export function coderPrompt(run: Run): string {
  const { feedback, phase, plans } = run.state;
  const phases =
    plans.length > 1
      ? `This is phase ${phase + 1} of ${plans.length}. The earlier ones are done, and the later ones are not yours.`
      : "";
  const again = "The folder holds an earlier attempt, which did not pass. Build on it.";
  return joined(coder, phases, testsSection(run), planSection(run), run.hasCode ? again : "", feedback);
}

export const testerPrompt = (run: Run) => joined(tester, testsSection(run), planSection(run));
