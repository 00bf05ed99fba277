// The dist/ of release 42fb680 wrote the samples, with a scripted model. It stored a folder's findings by their line in
// the joined text of its documents. The samples never change.
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { decodeLedger, encodeLedger } from "../../src/ledger/encoding.ts";
import { storedIn } from "../support/ledger.ts";
import { createRepo, tempFolder } from "../support/repo.ts";
import { cliJson } from "../support/run.ts";
import { parseReport } from "../support/schemas.ts";

const sample = (name) => readFileSync(new URL(`42fb680/${name}`, import.meta.url), "utf8");
const FOLDER = "openspec/changes/tax";

test("a folder's ledger is stored again whole", () => {
  const stored = sample("folder-ledger.txt");
  expect(storedIn(encodeLedger(decodeLedger(stored)))).toEqual(storedIn(stored));
});

test("a folder's findings keep their ids and their places, except that of a rule that is gone", async () => {
  const repo = createRepo().write({
    [`${FOLDER}/design.md`]: "# Tax\n\nCall the existing `migrate_schema()`.\n",
    [`${FOLDER}/tasks.md`]:
      "- [ ] 1.1 Create `src/tax.js`.\n- [ ] 1.2 Tax the checkout.\n- [ ] 1.3 Update the callers accordingly.\n",
  });
  const file = join(tempFolder(), "ledger");
  writeFileSync(file, sample("folder-ledger.txt"));
  const openIn = ({ findings }) =>
    findings.flatMap(({ id, status, file, line }) => (status === "open" ? `${id} ${file}:${line}` : []));
  const saved = openIn(parseReport(sample("folder-report.json")).reviews[0]);
  expect(saved).toHaveLength(3);
  expect(openIn((await cliJson(repo, ["check", FOLDER, "--ledger", file])).review)).toEqual(
    saved.slice(0, 2),
  );
});
