import { unique } from "../util/collections.ts";
import type { Definition } from "../config/definition.ts";
import type { Reviewers } from "../config/reviewers.ts";
import type { ModelName, Settings } from "../config/schema.ts";
import type { Model } from "../models/model.ts";
import { type Credentials, Providers } from "../models/providers.ts";
import type { Role, Voice } from "../verdict/finding.ts";
import { toolsNotOffered } from "./tools/toolbox.ts";

export type FinderRole = Extract<Role, "critic" | "red-team" | "simplifier">;

export interface Seat<Plays extends Role = Role> {
  role: Plays;
  model: Model;
  definition?: Definition;
}

/** Who reviews one plan. */
export interface Cast {
  explorer?: Seat;
  finders: Seat<FinderRole>[];
  refuter: Seat;
  /** Revises a plan, and in the loop writes one. */
  lead: Seat;
  /** Notes on models of the author's family, and on the definitions. */
  kinship: string[];
  notes: string[];
}

/** Casts a plan's review, given the model families that wrote it. */
export type Casting = (authors: string[]) => Cast;

export const voiceOf = ({ model, role, definition }: Seat): Voice => ({
  reviewer: model.label,
  role,
  definition: definition?.name,
});

/** A reviewer definition is about plans, so each critic's model reads a diff once, and without one. */
export function readersOfDiff({ finders }: Cast): Seat<FinderRole | "verifier">[] {
  const critics = new Map(
    finders.filter(({ role }) => role === "critic").map(({ model }) => [model.label, model]),
  );
  return [
    ...[...critics.values()].map((model) => ({ role: "verifier" as const, model })),
    ...finders.filter(({ role }) => role !== "critic"),
  ];
}

/** Nothing if no model is named and no key is set. */
export function castingFor(
  settings: Settings,
  credentials: Credentials,
  reviewers: Reviewers,
): Casting | undefined {
  const { definitions } = reviewers;
  const { critic: panel = [], ...others } = settings.roles;
  const isFixed = settings.overridden.includes("model");
  // A short name, or a file that the config does not list, may be meant for another tool. It is only a wish.
  const demandOf = ({ model }: Definition) => (model?.isFull && settings.reviewers ? model.name : undefined);
  const namedCritics = isFixed
    ? []
    : [...panel, ...definitions.flatMap((definition) => demandOf(definition) ?? [])];
  const named = [...settings.model, ...namedCritics, ...Object.values(others)];
  const providers = new Providers(settings, credentials, named);
  const candidates = [settings.model, panel, providers.defaults(), named].find((names) => names.length > 0);
  if (!candidates) return undefined;

  const connect = (name: ModelName) => providers.connect(name);
  const ownModelOf = (definition: Definition) => {
    const wish = definition.model?.name;
    const yields = isFixed || (!settings.reviewers && settings.model.length + panel.length > 0);
    if (yields || !wish) return undefined;
    return demandOf(definition) ?? (providers.offers(wish.provider) ? wish : undefined);
  };
  const notes = [
    ...reviewers.notes,
    ...definitions.flatMap((definition) => notesOn(definition, ownModelOf(definition) !== undefined)),
  ];

  return (authors) => {
    const isKin = ({ family }: Model) => family !== undefined && authors.includes(family);
    const [first, ...rest] = candidates.map(connect) as [Model, ...Model[]];
    const lead = [first, ...rest].find((model) => !isKin(model)) ?? first;
    const seat = <Plays extends keyof typeof others>(role: Plays): Seat<Plays> => {
      const name = others[role];
      return { role, model: name ? connect(name) : lead };
    };
    const chosen = panel.length > 0 && !isFixed ? panel : settings.model;
    const critics = (definitions.length > 0 ? definitions : [undefined]).flatMap((definition) => {
      const own = definition && ownModelOf(definition);
      const models = own ? [connect(own)] : chosen.length > 0 ? chosen.map(connect) : [lead];
      return models.map((model) => ({ role: "critic" as const, model, definition }));
    });

    const isThorough = settings.depth === "thorough";
    const finders = [...critics, ...(isThorough ? [seat("red-team"), seat("simplifier")] : [])];
    const refuter = seat("refuter");
    const kin = [...finders, refuter].map(({ model }) => model).filter(isKin);
    return {
      explorer: isThorough ? seat("explorer") : undefined,
      finders,
      refuter,
      lead: seat("lead"),
      kinship: unique(kin.map(kinNote)),
      notes,
    };
  };
}

function kinNote({ label, family }: Model): string {
  return `${label} is of the same model family as the author (${family}), so they may share blind spots.`;
}

function notesOn(definition: Definition, hasOwnModel: boolean): string[] {
  const { path, model } = definition;
  const ignored = toolsNotOffered(definition);
  return [
    ...(ignored.length > 0
      ? [`${path} lists tools that plangate does not offer, which were ignored: ${ignored.join(", ")}.`]
      : []),
    ...(model && !hasOwnModel
      ? [`${path} asks for the model ${model.written}, but the run's own settings or keys chose another.`]
      : []),
  ];
}
