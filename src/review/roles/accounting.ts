import * as z from "zod";
import type { StepChecklist } from "../brief/checklist.ts";
import { cleanPath } from "../evidence/codebase.ts";
import { repairRequest } from "../tools/tool.ts";

export const accountSchema = z.object({
  id: z.coerce.string().trim().describe("As the checklist gives it"),
  opened: z.array(z.string()).default([]).describe("The files that you read for it"),
  same_job: z
    .string()
    .default("")
    .describe("What else does the same job, and what it does that this step omits"),
  blocks: z
    .array(
      z.object({ line: z.number(), outcome: z.string().describe("What it really does, in a few words") }),
    )
    .default([])
    .describe("Each command or example that the checklist lists for it; else empty"),
});
type Account = z.output<typeof accountSchema>;

/** Checks a critic's account of each step against the checklist, and against the files that it really read. */
export class Accounting {
  private readonly accounts: Account[] = [];

  /** `opened` has the files that the critic was shown. For a command they are unknown, so its account is trusted. */
  constructor(
    private readonly checklist: StepChecklist[],
    private readonly opened: Set<string> | undefined,
  ) {}

  /** Records the accounts, and returns a request to examine what the critic skipped, if anything. */
  take(accounts: Account[]): string | undefined {
    this.accounts.push(...accounts);
    return repairRequest(
      "You passed over these. Examine them now, then submit once more with only these steps and any new findings. What you have submitted is kept.",
      this.incomplete.map((step) => `step "${step.id}": ${this.omissionsIn(step).join("; ")}`),
    );
  }

  get incomplete(): StepChecklist[] {
    return this.checklist.filter((step) => this.omissionsIn(step).length > 0);
  }

  /** Whether the critic examined no step. A step counts once it has an account and, if it has files, one was read. */
  get isEmpty(): boolean {
    const isBegun = (step: StepChecklist) => this.accountsOf(step.id).length > 0 && this.hasReadFileOf(step);
    return this.checklist.length > 0 && !this.checklist.some(isBegun);
  }

  get hasNoAccount(): boolean {
    return this.accounts.length === 0;
  }

  private accountsOf(id: string): Account[] {
    return this.accounts.filter((account) => account.id === id || account.id.endsWith(` ${id}`));
  }

  private hasReadFileOf({ id, files }: StepChecklist): boolean {
    // A command may give absolute paths.
    const reported = this.accountsOf(id).flatMap((it) => it.opened.map((path) => `/${cleanPath(path)}`));
    const isRead = (path: string) => this.opened?.has(path) ?? reported.some((it) => it.endsWith(`/${path}`));
    return files.length === 0 || files.some(isRead);
  }

  private omissionsIn(step: StepChecklist): string[] {
    const { id, files, blocks } = step;
    const own = this.accountsOf(id);
    const traced = own.flatMap((account) => account.blocks).filter(({ outcome }) => outcome.trim());
    const untraced = blocks.filter(
      ({ start, end }) => !traced.some(({ line }) => start <= line && line <= end),
    );
    return [
      ...(own.length === 0 ? ["you gave no account of it"] : []),
      ...(this.hasReadFileOf(step) ? [] : [`read ${files.join(", ")}`]),
      ...(untraced.length > 0
        ? [`trace what is at line ${untraced.map(({ start }) => start).join(", ")}`]
        : []),
    ];
  }
}

export function describeChecklist(checklist: StepChecklist[]): string {
  return checklist
    .map(({ id, start, files, blocks }) =>
      [
        `- id "${id}", line ${start}`,
        ...(files.length > 0 ? [`changes ${files.join(", ")}`] : []),
        ...(blocks.length > 0
          ? [`commands and examples at ${blocks.map(({ start }) => start).join(", ")}`]
          : []),
      ].join("; "),
    )
    .join("\n");
}
