// Parses the repositories and the period that the user asks for.
import * as z from "zod";
import { InputError } from "../util/errors.ts";

const DAY = 86_400_000;
const NAME = /^(?!\.+$)[\w.-]+$/;

/** In milliseconds since the epoch. `until` is exclusive. */
export interface Period {
  since: number;
  until?: number;
}

export function periodOf(flags: { since: string; until?: string }, now: number): Period {
  const until = flags.until === undefined ? undefined : timeOf("--until", flags.until, DAY);
  const [, days] = /^(\d{1,4})d$/.exec(flags.since) ?? [];
  const endDay = Math.floor(Math.min(until ?? now, now) / DAY);
  const since = days ? (endDay - Number(days)) * DAY : timeOf("--since", flags.since, 0);
  if (since >= (until ?? now))
    throw new InputError(`The period is empty. Give a --since before ${until ? "--until" : "now"}.`);
  return { since, until };
}

function timeOf(flag: string, typed: string, intoDay: number): number {
  if (z.iso.date().safeParse(typed).success) return Date.parse(typed) + intoDay;
  if (z.iso.datetime({ offset: true }).safeParse(typed).success) return Date.parse(typed);
  const days = flag === "--since" ? ", or a number of days such as 30d" : "";
  throw new InputError(
    `${flag} "${typed}" is no date. Give one such as 2026-12-01 or 2026-12-01T09:00:00Z${days}.`,
  );
}

export function checkNames(repositories: string[], owner: string | undefined): void {
  const wrong = repositories.find((name) => !isRepository(name));
  if (wrong !== undefined)
    throw new InputError(
      `"${wrong}" is no repository. Give OWNER/REPO, or --org NAME for all of an owner's.`,
    );
  if (owner !== undefined && !NAME.test(owner))
    throw new InputError(`--org "${owner}" is no name of an organisation or a user.`);
}

export const isRepository = (name: string) =>
  name.split("/").length === 2 && name.split("/").every((part) => NAME.test(part));
