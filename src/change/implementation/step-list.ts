import { type Plan, type Step, unitsOfWork } from "../../plan/plan.ts";
import { clip, escapeRegExp } from "../../util/text.ts";

const UNIT = String.raw`(?:\b(?:(?:sub-?)?(?:steps?|tasks?)|units?|(phase|milestone|stage)s?)\b|步骤|任务)[\s:#]*`;
const ID = String.raw`(?:(?:[a-z]\.?)?\d+(?:\.\d+)*[a-z]?|[a-z](?!\s*[a-z]))(?![a-z\d])`;
const DASH = String.raw`\s*(?:[-–—~]|\.\.+|\b(?:to|through|thru)\b)\s*`;
const ITEM = `${ID}(?:${DASH}(?:(?:step|task) )?${ID})?`;
const LIST = String.raw`${ITEM}(?:(?:[\s,&+#、]|\band\b)+${ITEM})*`;
const NAMED_LIST = new RegExp(`${UNIT}(${LIST})`, "gi");
/** Without a word before it, a number may as well be a version, a year or an issue. */
const BARE_LIST = new RegExp(String.raw`^[\s(]*(?!v\d|\d{4})(?=(?:[a-z]\.?)?\d)()(${LIST})[\s).]*$`, "gi");
const IN_WORDS = new RegExp(String.raw`${UNIT}(?:one|two|three|four|five|six|seven|eight|nine|ten)\b`, "i");
const EXCLUSION = /\b(?:except|without|not|but|excluding|skip\w*)\b/i;
const DEFERRAL = /\b(?:later|next|follow\w*|earlier|already|previous\w*|pending|remain\w*)\b/i;

const listsIn = (text: string) => [...text.matchAll(NAMED_LIST), ...text.matchAll(BARE_LIST)];

/** Whether a note such as "(steps 1-3)" tries to list steps. "(all tasks done)" does not. */
export const namesSteps = (text: string) => listsIn(text).length > 0 || IN_WORDS.test(text);

/** The words of a sentence that list steps, such as "task 4". */
export const stepListIn = (text: string) => text.match(NAMED_LIST)?.[0];

/** The steps that a text lists, or a refusal if the list is unclear. */
export function stepsListedIn(text: string, plan: Plan): Step[] | { refusal: string } {
  const steps = unitsOfWork(plan);
  const lists = listsIn(text);
  const listed = lists.flatMap(([, unit, list = ""]) => {
    const named = (id: string) => (unit && inSection(unit, id, plan)) || stepsWithId(id, steps);
    return (list.match(new RegExp(String.raw`\b${ITEM}`, "gi")) ?? []).map((item) => {
      // An id may itself contain a hyphen, so it is tried whole before it is read as a range.
      if (named(item).length > 0) return named(item);
      const [from = "", to = ""] = item.replace(/(?:step|task) /i, "").split(new RegExp(DASH, "i"));
      // "B1-3" ends at B3.
      const withLetter = /^\d/.test(to) ? named(partsOf(from).letter + to) : [];
      const [first, last] = [named(from)[0], withLetter.at(-1) ?? named(to).at(-1)];
      return first && last ? steps.filter(({ start }) => start >= first.start && start <= last.start) : [];
    });
  });
  // "Steps 1-2, step 3 later" names a step in order not to claim it.
  const isMixed =
    EXCLUSION.test(text.slice(0, lists.at(-1)?.index)) ||
    (lists.length > 1 && (DEFERRAL.test(text) || EXCLUSION.test(text)));
  if (listed.length > 0 && listed.every((found) => found.length > 0) && !isMixed) return listed.flat();
  const ids = clip(steps.map(({ id }) => id).join(", "), 200);
  return {
    refusal: `"${clip(text, 60)}" does not list steps of this plan, whose steps are ${ids}. List just those that the change carries out, as in "steps 1-3". To correct a commit's list, give one in the description, or run plangate verify PLAN --steps LIST`,
  };
}

/** "2" also matches 2.1 and 2.2, and "A" matches A1. "14" matches T014, but "A1" never matches B1. */
function stepsWithId(id: string, steps: Step[]): Step[] {
  if (id === "") return [];
  const wanted = partsOf(id);
  const numbered = steps.filter((step) =>
    wanted.number ? `${partsOf(step.id).number}.`.startsWith(`${wanted.number}.`) : !step.id.includes(" "),
  );
  const exact = numbered.filter((step) => partsOf(step.id).letter === wanted.letter);
  const loose = numbered.filter((step) => wanted.number && !(wanted.letter && partsOf(step.id).letter));
  const found = new Set(exact.length > 0 ? exact : loose);
  return steps.filter((step) => found.has(step) || (step.parent && found.has(step.parent)));
}

function partsOf(id: string) {
  const [, letter = "", number = ""] = /^(?:([a-z])\.?)?(?:0+(?=\d))?(.*)/s.exec(id.toLowerCase()) ?? [];
  return { letter, number };
}

/** The steps under a heading such as "Phase 2"; undefined if the plan has no heading of that kind. */
function inSection(unit: string, id: string, plan: Plan): Step[] | undefined {
  const { headings } = plan;
  const titled = (number: string) =>
    headings.find(({ title }) => new RegExp(String.raw`^\W*${unit}\s*${number}`, "i").test(title));
  if (!titled("")) return undefined;
  const own = id === "" ? undefined : titled(String.raw`${escapeRegExp(id)}(?![\w-]|\.\d)`);
  const next = own && headings.find(({ line, level }) => line > own.line && level <= own.level);
  return plan.steps.filter(({ start }) => own && start >= own.line && (!next || start < next.line));
}
