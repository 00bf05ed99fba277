import { type Plan, type Step, unitsOfWork } from "../../plan/plan.ts";
import { clip, escapeRegExp } from "../../text.ts";

const UNIT = /\b(?:steps?|tasks?|units?|(phase|milestone|stage)s?)\b[\s:#]*/i;
const ITEM = /^([a-z]?\d[\w.]*|[a-z])(?:-([a-z]?\d[\w.]*|[a-z]))?$/i;
const EXCLUSION = /\b(?:except|without|not|but|excluding|skip\w*)\b/i;

/** The steps that a text such as "(steps 1-3, 5)" lists, or why it lists none for certain. */
export function stepsListedIn(text: string, plan: Plan): Step[] | { refusal: string } {
  const steps = unitsOfWork(plan);
  const unit = UNIT.exec(text);
  const items = text
    .slice(unit?.index)
    .replace(/\s+of\s+\d+\b|[();:](?<!^\(|s:).*|\s[—–]\s\D{2}.*/gi, "")
    .replace(new RegExp(UNIT, "gi"), "")
    .replace(/\s*(?:[-–—]|\.\.+|\b(?:to|through|thru)\b)\s*/gi, "-")
    .split(/(?:[\s,&+(#]|\b(?:and|only)\b)+/i)
    .map((item) => item.replace(/^-|\.$/g, ""))
    .filter(Boolean);
  const named = (id: string) =>
    (unit?.[1] && inSection(unit[1], id, plan)) || steps.filter((step) => hasId(step, id));

  const listed = items.map((item) => {
    // An id may hold a hyphen itself.
    if (named(item).length > 0) return named(item);
    const [, from = "", to = ""] = ITEM.exec(item) ?? [];
    const [first, last] = [named(from)[0], named(to).at(-1)];
    return first && last ? steps.filter(({ start }) => start >= first.start && start <= last.start) : [];
  });
  if (
    listed.length > 0 &&
    listed.every((found) => found.length > 0) &&
    !EXCLUSION.test(text.slice(0, unit?.index))
  )
    return listed.flat();
  const ids = clip(steps.map(({ id }) => id).join(", "), 200);
  return {
    refusal: `"${clip(text, 60)}" does not list steps of this plan, whose steps are ${ids}. List those that the change carries out, as in "steps 1-3"`,
  };
}

/** "14" is T014, and "2" is all of 2.1 and 2.2. */
function hasId({ id }: Step, wanted: string): boolean {
  const plain = (text: string) => text.toLowerCase().replace(/^[a-z]?0*(?=\d)/, "");
  return wanted !== "" && `${plain(id)}.`.startsWith(`${plain(wanted)}.`);
}

/** The steps under a heading such as "Phase 2", where the plan has one. */
function inSection(unit: string, id: string, plan: Plan): Step[] | undefined {
  const title = new RegExp(String.raw`^#+\W+${unit}\s*${escapeRegExp(id)}(?![\w-]|\.\d)`, "i");
  const levelAt = (line: string, index: number) =>
    plan.fences.some(({ start, end }) => start <= index + 1 && index + 1 <= end)
      ? undefined
      : /^#+(?=\s)/.exec(line)?.[0].length;
  const start = plan.lines.findIndex((line, index) => title.test(line) && levelAt(line, index));
  if (id === "" || start < 0) return undefined;
  const level = levelAt(plan.lines[start] ?? "", start) ?? 0;
  const end = plan.lines.findIndex(
    (line, index) => index > start && (levelAt(line, index) ?? level + 1) <= level,
  );
  return plan.steps.filter((step) => step.start > start && (end < 0 || step.start <= end));
}
