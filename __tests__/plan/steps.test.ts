import { expect, test } from "vitest";
import { parse } from "../support/facts.ts";

test.each([
  [
    "task headings",
    "## Phase 1\n### Task 1: Rates\n**Step 1: Test**\n### Task 2: Totals\n## Risks\nNone",
    ["1 Rates 2-3", "2 Totals 4-4"],
  ],
  ["phases", "## Phase 1: Rates\n#### 1. Part\n## Phase 2 — Totals", ["1 Rates 1-2", "2 Totals 3-3"]],
  ["items with no-break spaces", "1. Rates\n2.\u00a0Totals", ["1 Rates 1-1", "2 Totals 2-2"]],
  ["Chinese headings", "### 任务 1：税率\n### 任务 2：合计", ["1 税率 1-1", "2 合计 2-2"]],
  [
    "OpenSpec boxes",
    "## 1. Core\n- [ ] 1.1 Rates\n  - detail\n- [x] 1.2 Totals",
    ["1.1 Rates 2-3", "1.2 Totals 4-4"],
  ],
  [
    "spec-kit boxes",
    "## Phase 1: Setup\n- [ ] T001 [P] Rates\n- [ ] T002 Totals",
    ["T001 [P] Rates 2-2", "T002 Totals 3-3"],
  ],
  [
    "GSD tags",
    "<task>\n  <name>Task 1: Rates</name>\n</task>\n<task>\n  <name>Task 2: Totals</name>\n</task>",
    ["1 Rates 2-4", "2 Totals 5-6"],
  ],
  [
    "Cursor todos",
    "---\ntodos:\n  - id: a\n    content: Rates\n  - id: b\n    content: Totals\n---\n# Tax",
    ["1 Rates 4-4", "2 Totals 6-7"],
  ],
  [
    "a numbered list",
    "## Why\n1. Law\n## Steps\n1. Rates\n2. Totals\n## Acceptance\n- [ ] Works",
    ["1 Rates 4-4", "2 Totals 5-5"],
  ],
  ["prose", "We add tax.", []],
])("steps from %s", (_, text, steps) => {
  expect(parse(text).steps.map(({ id, title, start, end }) => `${id} ${title} ${start}-${end}`)).toEqual(
    steps,
  );
});

test("each reference has its own line and intent, in wrapped prose too", () => {
  const text =
    "Add `applyTax()` to `src/cart.js`, run `a\nb`, then\ndelete `src/old.js`; `maybeLater` for\nlater. Create `src/tax.js`.";
  expect(parse(text).references.map(({ line, intent, subject }) => `${line} ${intent} ${subject}`)).toEqual([
    "1 creates applyTax",
    "1 exists src/cart.js",
    "3 deletes src/old.js",
    "3 unclear maybeLater",
    "4 creates src/tax.js",
  ]);
});
