import { clip } from "../../util/text.ts";
import { worstPerId } from "../../verdict/finding.ts";
import type { Facts } from "../check.ts";
import { citedCode } from "./cited-code.ts";
import { linkedDocuments, projectSetup } from "./project.ts";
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
export async function writeBrief({ context, findings, unsettled }: Facts, tokens: number): Promise<string> {
  const { plan } = context;
  const [uses, deleted, cited, setup] = await Promise.all([
    symbolUses(context),
    deletedFileUses(context),
    citedCode(context),
    projectSetup(context),
  ]);
  const reported = worstPerId(findings).map(({ line, title }) => `- line ${line}: ${title}`);
  const sections: Section[] = [
    {
      title: "Already reported by the fact check",
      weight: 2,
      entries: reported.length > 0 ? reported : ["Nothing."],
    },
    {
      title: "Steps",
      weight: 1,
      entries: plan.steps.map(({ id, title, start }) => `- ${id}, line ${start}: ${title}`),
    },
    { title: "Non-goals", weight: 1, entries: plan.nonGoals.map((text) => `- ${text}`) },
    { title: "Linked documents", weight: 1, entries: linkedDocuments(context) },
    { title: "What still refers to deleted files", weight: 2, entries: deleted },
    { title: "Symbols: definitions and uses", weight: 8, entries: uses },
    { title: "Cited code", weight: 8, entries: cited },
    { title: "Project", weight: 1, entries: setup },
    {
      title: "References that could not be settled",
      weight: 1,
      entries: unsettled.map(
        ({ reference, why }) => `- line ${reference.line}: ${clip(reference.subject, 100)} (${why})`,
      ),
    },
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
  let room = share - OVERHEAD;
  if (room < 0) return "";
  const kept = entries.filter((entry) => {
    const fits = entry.length < room;
    if (fits) room -= entry.length + 1;
    return fits;
  });
  const omitted = entries.length - kept.length;
  return `## ${title}\n${[...kept, ...(omitted > 0 ? [`(${omitted} more left out for length)`] : [])].join("\n")}\n\n`;
}
