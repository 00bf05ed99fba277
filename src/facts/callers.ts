import { flatMapAsync, unique } from "../util/collections.ts";
import { isSource } from "../util/file-kinds.ts";
import { truncated } from "../util/text.ts";
import { OTHER_CALLERS } from "../verdict/constants.ts";
import { COMMENT, IMPORT, sitesOf } from "./brief/sites.ts";
import type { RuleContext } from "./context.ts";
import { namesDefinedIn } from "./syntax.ts";

const MAX_FUNCTIONS = 12;
const MAX_NOTES = 3;
const MAX_CALLERS = 3;
/** A function with more uses is a common helper, which a plan cannot be expected to list. */
const MAX_HITS = 60;

/** Where no model reads the plan: who else calls a function that it changes or removes. */
export async function unmentionedCallers(context: RuleContext): Promise<string[]> {
  const { plan } = context;
  const changed = plan.references
    .filter((reference) => reference.kind === "symbol")
    .filter(({ isChanged, certainty }) => isChanged && certainty !== "hedged");
  const names = unique(changed.map(({ name }) => name)).slice(0, MAX_FUNCTIONS);
  if (names.length === 0) return [];
  const words = new Set(plan.lines.join(" ").match(/\w+/g));
  const files = new Set(context.namedFiles());

  const notes = await flatMapAsync(names, async (name) => {
    const hits = (await context.words.occurrences(name)).filter(({ path }) => isSource(path));
    if (hits.length < 2 || hits.length > MAX_HITS) return [];
    const sites = (await sitesOf(hits, context)).filter(({ inTest }) => !inTest);
    const [definition, other] = sites.filter(({ text }) => namesDefinedIn(text).includes(name));
    // With two definitions, a call may be of either.
    if (definition?.within !== name || other) return [];
    const callers = sites.filter(
      ({ path, text, within }) =>
        !files.has(path) &&
        path !== definition.path &&
        !(within && words.has(within)) &&
        !IMPORT.test(text) &&
        !COMMENT.test(text),
    );
    const places = truncated(
      callers.map(({ path, line }) => `\`${path}:${line}\``),
      MAX_CALLERS,
      (amount) => `and ${amount} more`,
    );
    const verb = changed.some((mention) => mention.name === name && mention.intent === "deletes")
      ? "removes"
      : "changes";
    return callers.length > 0
      ? [
          `${OTHER_CALLERS} the plan ${verb} \`${name}\`, and does not mention its use at ${places.join(", ")}.`,
        ]
      : [];
  });
  return notes.slice(0, MAX_NOTES);
}
