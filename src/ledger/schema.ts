import * as z from "zod";
import { ROLES, RULINGS, SEVERITIES } from "../verdict/finding.ts";
import { type Ledger, TEST_OUTCOMES } from "./ledger.ts";
import { STEP_STATUSES } from "../verdict/result.ts";

// Format 1. Every later release must read it: add only optional fields, or add a format and a migration.

const text = z.string();
const amount = z.number();
const commit = text.regex(/^[0-9a-f]+$/);
const severity = z.enum(SEVERITIES);
const voice = { reviewer: text, role: z.enum(ROLES).optional(), definition: text.optional() };

const evidence = z.array(
  z.discriminatedUnion("kind", [
    z.object({
      kind: z.literal("quote"),
      path: text,
      line: amount,
      text,
      from: z.enum(["installed", "head"]).optional(),
    }),
    z.object({ kind: z.literal("plan"), line: amount, text }),
    z.object({ kind: z.literal("search"), text, absent: z.object({ path: text, text }).optional() }),
  ]),
);
const grounds = { reviewer: text, reason: text, evidence };

const finding = z.object({
  id: text,
  severity,
  status: z.enum(["open", "fixed", "dismissed"]),
  new: z.boolean().optional(),
  late: z.literal(true).optional(),
  rule: text,
  line: amount,
  planText: text.optional(),
  step: text.optional(),
  subject: text.optional(),
  title: text,
  consequence: text.optional(),
  wanted: text.optional(),
  fix: text,
  evidence,
  ...voice,
  agreed: z.array(z.object({ ...voice, severity, title: text, consequence: text.optional() })).optional(),
  refutation: z.object({ ruling: z.enum(RULINGS), ...grounds }).optional(),
  recheck: z.object(grounds).optional(),
});

const record = {
  path: text,
  text,
  lines: text.optional(),
  findings: z.array(finding),
  refuted: z.array(finding),
  spent: z
    .object({
      turns: amount,
      inputTokens: amount,
      cachedTokens: amount,
      outputTokens: amount,
      cost: amount.optional(),
    })
    .optional(),
};

const run = {
  key: text,
  coverage: z.array(
    z.object({
      ...voice,
      finished: z.boolean(),
      reason: text.optional(),
      hurried: z.literal(true).optional(),
    }),
  ),
  dropped: z.array(z.object({ ...voice, severity, title: text, reason: text })),
};

const planRecord = z.object({
  ...record,
  rounds: amount,
  outline: z.array(z.object({ id: text, title: text, digest: text })).optional(),
  attempt: z.object({ ...run, lookups: z.array(text).optional(), answers: text, tree: text }).optional(),
  basis: z.object({ text, lines: text.optional(), commits: z.array(commit) }).optional(),
});

const reading = z.object({
  setup: text,
  text,
  files: z.array(text),
  loose: z.array(text),
  steps: z.array(
    z.object({ key: text, state: text, beyond: text, status: z.enum(STEP_STATUSES), ...grounds }),
  ),
  planFindings: z.array(z.object({ id: text, isFixed: z.boolean(), ...grounds })),
  rechecked: z.object({ of: text, ids: z.array(text) }).optional(),
  last: z.object(run),
});

/** It also strips what is not stored, such as each run's own token counts. */
export const ledgerSchema: z.ZodType<Ledger> = z.object({
  plans: z.array(planRecord),
  implementations: z.array(z.object({ ...record, reading: reading.optional() })).optional(),
  tests: z.object({ head: commit, tree: text.optional(), outcome: z.enum(TEST_OUTCOMES) }).optional(),
  dismissals: z.array(
    z.object({ ids: z.array(text), severity: severity.optional(), by: text, reason: text }),
  ),
  overrides: z.array(z.object({ head: commit, by: text, reason: text })),
  requests: z.array(z.object({ plans: z.array(text), focus: text, full: z.boolean() })),
  named: z.array(text),
  lastCommand: amount,
  reported: z.object({ head: commit, lastComment: amount }).optional(),
});
