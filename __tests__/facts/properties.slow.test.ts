import fc from "fast-check";
import { expect, test } from "vitest";
import { readPlan } from "../../src/plan/read.ts";
import { checkerFor } from "../support/facts.ts";
import { createRepo } from "../support/repo.ts";

const { check, facts } = await checkerFor(createRepo());
const SYMBOLS = {
  "src/cart.js": "cartTotal",
  "src/checkout.js": "placeOrder",
  "src/retry.js": "retryPayment",
};

const PIECES = [
  ...[
    "\n",
    "\n\n",
    "\r\n",
    " ",
    "    ",
    "\t",
    "`",
    "```",
    "```md\n",
    "---\n",
    "a: [",
    "# ",
    "- ",
    "- [x] ",
    "1. ",
    "> ",
    "|",
    "|-|-|\n",
    "**",
    "__",
    "~~",
  ],
  ...[
    "<task>",
    "</task>",
    "<name>",
    "<!--",
    "-->",
    "[",
    "](",
    ")",
    "(",
    "\\",
    "\ufffc",
    "\ud800",
    "：",
    "%zz",
    "../",
    ":(glob)",
    "@",
    ":9999999999",
    "L4",
  ],
  ...[
    "Modify ",
    "Create ",
    "existing ",
    "Task 1",
    "lines 4-",
    "Before:",
    "src/cart.js",
    "`src/gone.js`",
    "`goneName()`",
    "npm run x",
    "修改",
  ],
];
const scrap = fc
  .array(
    fc.oneof(
      { weight: 9, arbitrary: fc.constantFrom(...PIECES) },
      fc.string({ unit: "binary", maxLength: 4 }),
    ),
    { maxLength: 60, size: "max" },
  )
  .map((pieces) => pieces.join(""));

test("the parser never throws, and places every reference on a line of the plan", () => {
  const property = fc.property(scrap, (text) => {
    const { plan, refusal } = readPlan(Buffer.from(text));
    expect(plan ?? refusal).toBeTruthy();
    for (const { line } of plan?.references ?? []) expect(plan.lines[line - 1]).toBeDefined();
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test("the fact check finishes on whatever the parser accepts", async () => {
  const accepted = scrap.filter((text) => readPlan(Buffer.from(text)).plan);
  await fc.assert(
    fc.asyncProperty(accepted, async (text) => {
      await expect(facts(text)).resolves.toHaveProperty("findings");
    }),
    { seed: 1, numRuns: 150 },
  );
});

const trueSentence = fc
  .tuple(
    fc.constantFrom(...Object.entries(SYMBOLS)),
    fc.constantFrom("", "./", "src/"),
    fc.integer({ min: 1, max: 3 }),
  )
  .chain(([[file, symbol], prefix, line]) => {
    const path = prefix === "src/" ? file.slice(4) : prefix + file;
    return fc.constantFrom(
      `Modify: \`${path}\``,
      `Update \`${path}:${line}\`.`,
      `See [this](${path}) at line ${line}.`,
      `Call the existing \`${symbol}()\`.`,
      `Change \`${symbol}()\` in \`${path}\` (lines 1-${line}).`,
      `修改 \`${path}\`，复用 \`${symbol}\`。`,
      `Create \`src/${symbol}Tax.js\`.`,
      "Run `npm run test:unit`.",
    );
  });
const LAYOUTS = [
  (text) => text,
  (text) => `- [ ] ${text}`,
  (text, n) => `${n + 1}. ${text}`,
  (text, n) => `### Task ${n + 1}\n\n${text}`,
  (text) => `<action>${text}</action>`,
];
const planOf = (sentence) =>
  fc
    .tuple(fc.array(sentence, { minLength: 1, maxLength: 10 }), fc.constantFrom(...LAYOUTS))
    .map(([sentences, layout]) => sentences.map(layout).join("\n\n"));

test("a plan made only of true references has no finding", async () => {
  await fc.assert(
    fc.asyncProperty(planOf(trueSentence), async (plan) => {
      expect(await check(plan)).toEqual([]);
    }),
    { seed: 1, numRuns: 100 },
  );
});

test("how a plan is saved or typed does not change its findings", async () => {
  const falseSentence = fc.constantFrom(
    "Modify: `src/wallet.js`",
    "Modify: `src/cart.js:240`",
    "Call the existing `migrate_schema()`.",
  );
  const habits = [
    (plan) => `\ufeff${plan.replaceAll("\n", "\r\n")}`,
    (plan) => plan.replaceAll(": ", "：").replaceAll(" (", "（").replaceAll(").", "）。"),
    (plan) => plan.replaceAll("`src/", "`src\\"),
    (plan) => plan.replaceAll("Modify:", "**MODIFY:**"),
    (plan) => plan.replaceAll(" `", "\u00a0`").replaceAll("\n", "  \n"),
  ];
  const property = fc.asyncProperty(
    planOf(fc.oneof(trueSentence, falseSentence)),
    fc.constantFrom(...habits),
    async (plan, habit) => {
      expect(await check(habit(plan))).toEqual(await check(plan));
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});
