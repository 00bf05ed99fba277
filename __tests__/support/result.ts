/** A result with `text` in every field that a plan, a model or a person can write. */
export function resultWith(text, amount = 1) {
  const evidence = [
    { kind: "quote", path: text, line: 1, text },
    { kind: "plan", line: 1, text },
    { kind: "search", text },
  ];
  const finding = {
    id: "abc123",
    severity: "BLOCKER",
    status: "open",
    rule: "other",
    line: 1,
    step: text,
    title: text,
    consequence: text,
    fix: text,
    wanted: text,
    planText: text,
    recheck: { reviewer: text, reason: text, evidence },
    evidence,
    agreed: [{ reviewer: text, role: "critic", definition: text, severity: "MAJOR", title: text }],
    refutation: { ruling: "lowered", reviewer: text, reason: text, evidence },
  };
  const planChange = { change: "reworded", id: text, title: text, before: text, after: text };
  const review = {
    plan: text,
    verdict: "NO-GO",
    findings: [
      ...Array(amount).fill(finding),
      { ...finding, status: "fixed" },
      { ...finding, status: "dismissed", dismissal: { by: text, reason: text } },
    ],
    dropped: [{ severity: "MAJOR", title: text, reason: text }],
    refuted: [finding],
    stuckAfter: 3,
    coverage: [
      { reviewer: "facts", finished: true },
      { reviewer: text, finished: false, reason: text },
    ],
    references: { confirmed: 0, refuted: 0, unchecked: 0 },
    notes: [text],
    summary: {
      reviewer: text,
      goal: text,
      steps: 1,
      files: { create: [text], change: [text], delete: [text] },
      migrations: [{ text, line: 1 }],
      decisions: [{ text, file: text, line: 1 }],
      sinceLastRound: { steps: [planChange], fixed: 1, new: 1 },
    },
    planChanges: [planChange],
    amendment: { pending: true, acceptedBy: "owner", outsideSteps: { before: text, after: text } },
  };
  return { schema: 1, verdict: "NO-GO", reviews: [review], notices: [text] };
}
