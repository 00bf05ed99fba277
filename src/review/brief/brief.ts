import type { Facts } from "../../facts/check.ts";
import { describePlace, type Place, type Reference } from "../../plan/plan.ts";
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

export interface Brief {
  text: string;
  /** The files of which it shows code. */
  citedPaths: string[];
}

type Section = Awaited<ReturnType<typeof section>>;

/** `weight` is its share of the budget, relative to the others. The most useful entries come first. */
async function section(title: string, weight: number, entries: string[] | Promise<string[]>) {
  return { title, weight, entries: await entries };
}

/**
 * Collects what a model would otherwise spend its first turns looking up, within about `tokens` tokens. With
 * `isWanted`, it has only what those lines of the plan name.
 */
export async function writeBrief(
  facts: Facts,
  tokens: number,
  isWanted?: (place: Place) => boolean,
): Promise<Brief> {
  const { job, tree, findings } = facts;
  const reported = worstPerId(findings).map((finding) => `- ${describePlace(finding)}: ${finding.title}`);
  const nonGoals = tree.claims.documents.flatMap(({ plan }) => plan.nonGoals.map((text) => `- ${text}`));
  const isAbout = (reference: Reference) => isWanted?.(tree.claims.placeOf(reference)) ?? true;
  const cited = citedCode(tree, isAbout);
  const ofWholePlan = (entries: () => string[] | Promise<string[]>) => (isWanted ? [] : entries());
  const sections = await Promise.all([
    section("Already reported by the fact check", 2, reported.length > 0 ? reported : ["Nothing."]),
    section(
      "Names that are nowhere in the code",
      6,
      unknownNames({ ...facts, results: facts.results.filter(({ reference }) => isAbout(reference)) }),
    ),
    section("Non-goals", 1, nonGoals),
    section(
      "Linked documents",
      1,
      ofWholePlan(() => linkedDocuments(tree)),
    ),
    section(
      "Unfinished plans on the same files",
      1,
      ofWholePlan(() => unfinishedPlans(facts)),
    ),
    section(
      "Conventions",
      4,
      ofWholePlan(() => conventionsFor(tree, job.base ?? job.baseline)),
    ),
    section(
      "Files that may do the same job",
      1,
      ofWholePlan(() => siblingFiles(tree)),
    ),
    section(
      "What still refers to deleted files",
      2,
      ofWholePlan(() => deletedFileUses(facts)),
    ),
    section(
      "Symbols: definitions and uses",
      8,
      ofWholePlan(() => symbolUses(facts)),
    ),
    section(
      "Cited code",
      8,
      cited.then((paths) => [...paths.keys()]),
    ),
    section(
      "Project",
      1,
      ofWholePlan(() => projectSetup(tree)),
    ),
  ]);
  const filled = sections.filter(({ entries }) => entries.length > 0);
  const { text, shown } = withinBudget(filled, tokens * CHARACTERS_PER_TOKEN);
  return { text, citedPaths: [...(await cited)].flatMap(([entry, path]) => (shown.has(entry) ? path : [])) };
}

/** Sections that need less than their share of the budget leave the rest to the others. */
function withinBudget(sections: Section[], characters: number) {
  const need = ({ entries, weight }: Section) => entries.join("\n").length / weight;
  const rendered = new Map<Section, string>();
  const shown = new Set<string>();
  let room = characters;
  let weights = sections.reduce((sum, { weight }) => sum + weight, 0);
  for (const section of sections.toSorted((a, b) => need(a) - need(b))) {
    const share = (room * section.weight) / weights;
    const kept = fitting(section.entries, share - OVERHEAD);
    const text = share < OVERHEAD ? "" : render(section, kept);
    for (const entry of kept) shown.add(entry);
    rendered.set(section, text);
    room -= text.length;
    weights -= section.weight;
  }
  const texts = sections.map((it) => rendered.get(it));
  return { text: texts.join("").trimEnd(), shown };
}

function render({ title, entries }: Section, kept: string[]): string {
  const omitted = entries.length - kept.length;
  return `## ${title}\n${[...kept, ...(omitted > 0 ? [`(${omitted} more left out for length)`] : [])].join("\n")}\n\n`;
}
