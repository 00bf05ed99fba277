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

test.each([
  ["1 2 3", "- [x] A\n- [~] B\n- [-] C"],
  ["1.1 1.2 1.3", "- [~] 1.1 A\n- [-] 1.2 B\n- [/] 1.3 C"],
  ["T001 T002 T002a", "- [-] T001 A\n- [~] T002 B\n- [ ] T002a C"],
  ["1 2 2.1 2.2 3", "- [ ] 1. A\n- [ ] 2. B\n  - [ ] 2.1 C\n  - [ ]* 2.2 D\n- [ ] 3. E"],
  ["1 2.1 2.2 3", "- [ ] 1. A\n- [ ] 2. B\n- [ ] 2.1 C\n- [ ]* 2.2 D\n- [ ] 3. E"],
  ["1 2 2.1 2.2", "1. A\n2. B\n   - 2.1 C\n   - 2.2 D"],
  ["1 2 2.1 2.2", "## Task 1: A\n## Task 2: B\n### 2.1 C\n### Subtask 2.2: D"],
  ["1 2 2.1 2.2", "## Phase 1\nA\n## Phase 2\n**2.1 C**\n\n**2.2 D**"],
  ["1 2.1", "## Task 1: A\n## Task 2: B\n- [ ] 2.1 C\n## Notes"],
  ["A1 B1", "- [ ] A1 A\n- [ ] B1 B"],
  ["A1 B1", "- **A1.** A\n- **B1:** B"],
  ["A.1 B.1", "### Task A.1: A\n### Task B.1: B"],
  ["A A1 B B1", "## Phase A\n### A1: A\n## Phase B\n### B1: B"],
  ["1 A1 B1", "## Phase 1\n- [ ] A1 A\n- [ ] B1 B"],
  ["1 2", "### Tarea 1: A\n1. a\n2. b\n### Tarea 2: B\n1. c"],
  ["1 2", "## Tâche n°1 `a.js`\n## Tâche n°2\n## Critères\n- [ ] a\n- [ ] b\n- [ ] c"],
  [
    "1 2 3",
    "## Этап 1\n### Задача 1\n#### Шаг 1\n#### Шаг 2\n### Задача 2\n#### Шаг 1\n## Этап 2\n### Задача 3",
  ],
  ["1 2", "## タスク1：税率\n## タスク2：合計"],
  ["一 二", "## 第一步：税率\n## 第二步：合计"],
  ["4 5", "## Nhiệm vụ 4\n## Nhiệm vụ 5"],
  // Numbers that are not those of steps:
  ["1 2", "1. A\n   - 1.1 GB at most\n2. B\n   - 2.5 seconds\n   - 2.9 seconds"],
  ["1", "## Task 1\n- [ ] S3 bucket\n### Python 3.1\n### Acceptance\n- 1.1 Works\n- 1.2 Is fast"],
  ["", "## Option 1\n## Option 2\n## Error 404\n## Error 500"],
  ["1 2 3", "## Opción 1\n## Opción 2\n## Pasos\n1. `a.js`\n2. `b.js`\n3. C"],
  ["1 2 3", "## Part 1\n1. A\n2. B\n## Part 2\n3. C"],
])("the steps are %j in %j", (ids, text) => {
  expect(
    parse(text)
      .steps.map(({ id }) => id)
      .join(" "),
  ).toBe(ids);
});

test("subtasks divide their step's lines, and share its tick unless they have a box", () => {
  const { steps } = parse("- [x] 1. A\n  - note\n  - 1.1 B\n  - [~] 1.2 C\n    - note\n- [ ] 2. D");
  expect(steps.map(({ title, start, end, isTicked }) => `${title} ${start}-${end} ${isTicked}`)).toEqual([
    "A 1-2 true",
    "B 3-3 true",
    "C 4-5 false",
    "D 6-6 false",
  ]);
});

test("each reference has its own line and claim, in wrapped prose too", () => {
  const text =
    "Add `applyTax()` to `src/cart.js`, run `a\nb`, then\ndelete `src/old.js`; `maybeLater` for\nlater. Create `src/tax.js`.";
  expect(parse(text).references.map(({ line, intent, subject }) => `${line} ${intent} ${subject}`)).toEqual([
    "1 creates applyTax",
    "1 writes src/cart.js",
    "3 deletes src/old.js",
    "3 mentions maybeLater",
    "4 creates src/tax.js",
  ]);
});
