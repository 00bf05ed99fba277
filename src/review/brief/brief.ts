import type { Facts } from "../../facts/check.ts";
import { describePlace } from "../../plan/plan.ts";
import { fitting } from "../../util/text.ts";
import { worstPerId } from "../../verdict/finding.ts";
import { citedCode } from "./cited-code.ts";
import { conventionsFor } from "./conventions.ts";
import { linkedDocuments, projectSetup } from "./project.ts";
import { siblingFiles, unfinishedPlans } from "./related.ts";
import { unknownNames } from "./unknown.ts";
import { deletedFileUses, symbolUses } from "./uses.ts";

/** Code runs denser than prose, which has about four characters to a token. */
const CHARACTERS_PER_TOKEN = 3.5;
const OVERHEAD = 90;

interface Section {
  title: string;
  /** Most useful first. */
  entries: string[];
  /** Its share of the budget, relative to the others. */
  weight: number;
}

/** Collects what a model would otherwise spend its first turns looking up, within about `tokens` tokens. */
export async function writeBrief(facts: Facts, tokens: number): Promise<string> {
  const { job, tree, findings } = facts;
  const [unknown, uses, deleted, cited, setup, conventions, unfinished] = await Promise.all([
    unknownNames(facts),
    symbolUses(facts),
    deletedFileUses(facts),
    citedCode(tree),
    projectSetup(tree),
    conventionsFor(tree, job.base ?? job.baseline),
    unfinishedPlans(facts),
  ]);
  const reported = worstPerId(findings).map((finding) => `- ${describePlace(finding)}: ${finding.title}`);
  const nonGoals = tree.claims.documents.flatMap(({ plan }) => plan.nonGoals);
  const sections: Section[] = [
    {
      title: "Already reported by the fact check",
      weight: 2,
      entries: reported.length > 0 ? reported : ["Nothing."],
    },
    { title: "Names that are nowhere in the code", weight: 6, entries: unknown },
    { title: "Non-goals", weight: 1, entries: nonGoals.map((text) => `- ${text}`) },
    { title: "Linked documents", weight: 1, entries: linkedDocuments(tree) },
    { title: "Unfinished plans on the same files", weight: 1, entries: unfinished },
    { title: "Conventions", weight: 4, entries: conventions },
    { title: "Files that may do the same job", weight: 1, entries: siblingFiles(tree) },
    { title: "What still refers to deleted files", weight: 2, entries: deleted },
    { title: "Symbols: definitions and uses", weight: 8, entries: uses },
    { title: "Cited code", weight: 8, entries: cited },
    { title: "Project", weight: 1, entries: setup },
  ];
  return withinBudget(
    sections.filter(({ entries }) => entries.length > 0),
    tokens * CHARACTERS_PER_TOKEN,
  );
}

/** Sections that need less than their share of the budget leave the rest to the others. */
function withinBudget(sections: Section[], characters: number): string {
  const need = ({ entries, weight }: Section) => entries.join("\n").length / weight;
  const rendered = new Map<Section, string>();
  let room = characters;
  let weights = sections.reduce((sum, { weight }) => sum + weight, 0);
  for (const section of sections.toSorted((a, b) => need(a) - need(b))) {
    const text = render(section, (room * section.weight) / weights);
    rendered.set(section, text);
    room -= text.length;
    weights -= section.weight;
  }
  return sections
    .map((section) => rendered.get(section))
    .join("")
    .trimEnd();
}

function render({ title, entries }: Section, share: number): string {
  if (share < OVERHEAD) return "";
  const kept = fitting(entries, share - OVERHEAD);
  const omitted = entries.length - kept.length;
  return `## ${title}\n${[...kept, ...(omitted > 0 ? [`(${omitted} more left out for length)`] : [])].join("\n")}\n\n`;
}
