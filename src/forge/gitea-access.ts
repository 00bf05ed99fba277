// Gitea tells only an admin what access someone has, and omits access through a team. So this starts from the possible
// assignees, which any token may list. They are everyone with write access, plus the members of some read-only teams.
import { once } from "../util/collections.ts";
import { InputError } from "../util/errors.ts";
import type { Client } from "./client.ts";
import { httpStatusOf, ignoreNotFound } from "./errors.ts";
import type { GiteaApi } from "./gitea-api.ts";

interface Team {
  id: number;
  name: string;
  units_map?: Record<string, string>;
}

const allowsWriting = (level = "") => ["write", "admin", "owner"].includes(level);
const writesCode = (team: Team) => allowsWriting(team.units_map?.["repo.code"]);
const canBeAssigned = ({ units_map = {} }: Team) =>
  units_map["repo.pulls"] === "read" || Object.values(units_map).some(allowsWriting);

export function writeAccessOn(client: Client, api: GiteaApi): (login: string) => Promise<boolean> {
  const readAssignees = once(() => api.get<{ login: string }[]>("/assignees"));
  const readTeams = once(() =>
    api.get<Team[]>("/teams").catch((error): Team[] => {
      // A personal repository has no teams.
      if (httpStatusOf(error) !== 405) throw error;
      return [];
    }),
  );

  async function askAsAdmin(login: string, teams: Team[]): Promise<boolean> {
    const { permission } = await api.get<{ permission: string }>("/collaborators/{login}/permission", {
      login,
    });
    if (allowsWriting(permission)) return true;
    for (const { id } of teams.filter(writesCode))
      if (await client.request("GET /teams/{id}/members/{login}", { id, login }).catch(ignoreNotFound))
        return true;
    return false;
  }

  return async (login) => {
    if (!(await readAssignees()).some((user) => user.login === login)) return false;
    const teams = await readTeams();
    const reading = teams.find((team) => canBeAssigned(team) && !writesCode(team));
    if (!reading) return true;
    return askAsAdmin(login, teams).catch((error) => {
      if (httpStatusOf(error) !== 403) throw error;
      throw new InputError(
        `Gitea does not tell this token whether ${login} has write access, or is only in the team "${reading.name}". Give the "github-token" input the token of an owner of the organisation.`,
      );
    });
  };
}
