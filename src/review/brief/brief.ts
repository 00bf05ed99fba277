import type { Facts } from "../../facts/check.ts";
import { describePlace, type Place } from "../../plan/plan.ts";
import { unique } from "../../util/collections.ts";
import { entriesThatFit } from "../../util/text.ts";
import { worstPerId } from "../../verdict/finding.ts";
import { citedCode } from "./cited-code.ts";
import { conventionsFor } from "./conventions.ts";
import { linkedDocuments, projectSetup } from "./project.ts";
import { siblingFiles, unfinishedPlans } from "./related.ts";
import { unknownNames } from "./unknown.ts";
import { deletedFileUses, symbolUses } from "./uses.ts";

/** Code has fewer characters per token than prose, which has about four. */
const CHARACTERS_PER_TOKEN = 3.5;
const SECTION_OVERHEAD = 90;
const REPORTED = "Already reported by the fact check";
const CITED = "Cited code";

export interface Brief {
  text: string;
  /** The files whose code the brief shows. */
  citedPaths: string[];
  /** The entries that fitted in the budget. */
  shown: string[];
}

export interface WholeBrief extends Brief {
  /** A shorter brief for a later round, with only the new entries and the code that the edited lines cite. */
  forEdits(isNew: (entry: string) => boolean, isEdited: (place: Place) => boolean): Promise<Brief>;
}

type Section = Awaited<ReturnType<typeof section>>;

/** `weight` sets the section's share of the budget. Give the most useful `entries` first, as the last may be cut. */
async function section(title: string, weight: number, entries: string[] | Promise<string[]>) {
  return { title, weight, entries: await entries };
}

/** Collects what a model would otherwise spend its first turns looking up, within about `tokens` tokens. */
export async function writeBrief(facts: Facts, tokens: number): Promise<WholeBrief> {
  const { job, tree, findings } = facts;
  const characters = tokens * CHARACTERS_PER_TOKEN;
  const reported = worstPerId(findings).map((finding) => `- ${describePlace(finding)}: ${finding.title}`);
  const nonGoals = tree.planIndex.documents.flatMap(({ plan }) => plan.nonGoals.map((text) => `- ${text}`));
  const cited = citedCode(tree, () => true);
  const citedEntries = cited.then((paths) => [...paths.keys()]);
  const sections = await Promise.all([
    section(REPORTED, 2, reported.length > 0 ? reported : ["Nothing."]),
    section("Names that are nowhere in the code", 6, unknownNames(facts)),
    section("Non-goals", 1, nonGoals),
    section("Linked documents", 1, linkedDocuments(tree)),
    section("Unfinished plans on the same files", 1, unfinishedPlans(facts)),
    // Each conventions file is one entry, and an entry that exceeds the section's share is dropped whole. So cut it.
    section("Conventions", 12, conventionsFor(tree, job.base ?? job.baseline, characters / 5)),
    section("Files that may do the same job", 1, siblingFiles(tree)),
    section("What still refers to deleted files", 2, deletedFileUses(facts)),
    section("Symbols: definitions and uses", 8, symbolUses(facts)),
    section(CITED, 8, citedEntries),
    section("Project", 1, projectSetup(tree)),
  ]);
  const whole = briefOf(sections, await cited, characters);
  return {
    ...whole,
    async forEdits(isNew, isEdited) {
      const again = await citedCode(tree, (reference) => isEdited(tree.planIndex.placeOf(reference)));
      const narrowed = sections.map(({ title, weight, entries }) => {
        const kept = entries.filter(
          (entry) => title === REPORTED || (whole.shown.includes(entry) && isNew(entry)),
        );
        return { title, weight, entries: title === CITED ? unique([...again.keys(), ...kept]) : kept };
      });
      return briefOf(narrowed, new Map([...(await cited), ...again]), characters);
    },
  };
}

/** Sections that need less than their share of the budget leave the rest to the others. */
function briefOf(all: Section[], cited: Map<string, string>, characters: number): Brief {
  const sections = all.filter(({ entries }) => entries.length > 0);
  const need = ({ entries, weight }: Section) => entries.join("\n").length / weight;
  const rendered = new Map<Section, string>();
  const shown = new Set<string>();
  let room = characters;
  let weights = sections.reduce((sum, { weight }) => sum + weight, 0);
  for (const section of sections.toSorted((a, b) => need(a) - need(b))) {
    const share = (room * section.weight) / weights;
    const kept = entriesThatFit(section.entries, share - SECTION_OVERHEAD);
    const text = share < SECTION_OVERHEAD ? "" : render(section, kept);
    for (const entry of kept) shown.add(entry);
    rendered.set(section, text);
    room -= text.length;
    weights -= section.weight;
  }
  const texts = sections.map((it) => rendered.get(it));
  const citedPaths = [...cited].flatMap(([entry, path]) => (shown.has(entry) ? path : []));
  return { text: texts.join("").trimEnd(), shown: [...shown], citedPaths };
}

function render({ title, entries }: Section, kept: string[]): string {
  const omitted = entries.length - kept.length;
  return `## ${title}\n${[...kept, ...(omitted > 0 ? [`(${omitted} more left out for length)`] : [])].join("\n")}\n\n`;
}
