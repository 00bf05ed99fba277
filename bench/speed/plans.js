import { pathOf, symbolOf } from "./repository.js";

const REFERENCES_A_TASK = 10;
export const MAX_PLAN_BYTES = 2 ** 20;

/** Half its references are symbols. In every fifty, a path and a symbol are wrong, which is the costly case. */
export function planOf(references, files, hasFaults = true) {
  const tasks = Array.from({ length: references / REFERENCES_A_TASK }, (_, task) => {
    const [a, b, c, d] = [0, 1, 2, 3].map((offset) => ((task * 4 + offset) * 7919) % files);
    const isFaulty = hasFaults && task % 5 === 0;
    return `## Task ${task + 1}: Round the totals

- Modify: \`${pathOf(a)}:3-6\`
- Modify: \`${pathOf(b)}\`
- Modify: \`${isFaulty ? pathOf(c).replace(".ts", "-legacy.ts") : pathOf(c)}\`
- Create: \`${pathOf(a).replace(".ts", "-rounding.ts")}\`

Reuse the existing \`${symbolOf(a, 1)}()\`, and call \`${symbolOf(b, 2)}()\` after \`${symbolOf(b, 3)}()\`.
Update \`${symbolOf(c, 4)}()\`. Then call the existing \`${symbolOf(d, 5)}${isFaulty ? "Twice" : ""}()\`.
`;
  });
  return `# Rounding\n\n${tasks.join("\n")}`;
}

/** How many findings `planOf` must give. */
export const faultsIn = (references) => references / 25;

/** Filled up with prose to exactly `bytes`. */
export function padded(plan, bytes) {
  const paragraph = "\nThe totals are rounded once, at the end, so that no cent is lost on the way there.\n";
  return plan.padEnd(bytes, paragraph);
}
