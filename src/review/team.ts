import type { Definition } from "../config/definition.ts";
import type { Definitions } from "../config/reviewers.ts";
import type { ModelName, Settings } from "../config/schema.ts";
import type { Model } from "../models/model.ts";
import { type Credentials, Providers } from "../models/providers.ts";
import { unique } from "../util/collections.ts";
import type { Attribution, Role } from "../verdict/schema.ts";
import { toolsNotOffered } from "./tools/toolbox.ts";

/** A model in a role. */
export interface Reviewer {
  role: Role;
  model: Model;
  definition?: Definition;
}

/** Who reviews one plan or diff. */
export interface Team {
  explorer?: Reviewer;
  /** The members that propose findings. */
  reviewers: Reviewer[];
  /** Does triage. Its model also rechecks earlier findings. */
  refuter: Reviewer;
  /** Revises a plan, and in the loop writes one. */
  lead: Reviewer;
  /** Warnings about models of the same family as the author. */
  familyNotes: string[];
  definitionNotes: string[];
}

/** Gives each role a model, avoiding where it can the model families that wrote the plan or the code. */
export type TeamFactory = (authors: string[]) => Team;

export const attributionOf = ({ model, role, definition }: Reviewer): Attribution => ({
  reviewer: model.label,
  role,
  definition: definition?.name,
});

/** Turns the critics into verifiers, one per model. Reviewer definitions are about plans, so they are dropped. */
export function teamForDiff(team: Team): Team {
  const critics = team.reviewers.filter(({ role }) => role === "critic");
  const models = new Map(critics.map(({ model }) => [model.label, model]));
  const verifiers = [...models.values()].map((model): Reviewer => ({ role: "verifier", model }));
  const others = team.reviewers.filter(({ role }) => role !== "critic");
  return { ...team, explorer: undefined, reviewers: [...verifiers, ...others] };
}

/** Returns undefined if no model is named and no key is set. */
export function teamFactoryFor(
  settings: Settings,
  credentials: Credentials,
  { definitions, notes }: Definitions,
): TeamFactory | undefined {
  const { critic: criticModels = [], ...others } = settings.roles;
  const hasModelOverride = settings.overridden.includes("model");
  // A short model name, or a definition that the config does not list, may be meant for another tool. Its model is then
  // only preferred, not required.
  const requiredModelOf = ({ model }: Definition) =>
    model?.name &&
    model.isFull &&
    settings.reviewers &&
    settings.baseUrlFor?.includes(model.name.provider) !== false
      ? model.name
      : undefined;
  const namedCritics = hasModelOverride
    ? []
    : [...criticModels, ...definitions.flatMap((definition) => requiredModelOf(definition) ?? [])];
  const named = [...settings.model, ...namedCritics, ...Object.values(others)];
  const providers = new Providers(settings, credentials, named);
  const candidates = [settings.model, criticModels, providers.defaults(), named].find(
    (names) => names.length > 0,
  );
  if (!candidates) return undefined;

  const connect = (name: ModelName) => providers.connect(name);
  const ownModelOf = (definition: Definition) => {
    const preferred = definition.model?.name;
    const isOverridden =
      hasModelOverride || (!settings.reviewers && settings.model.length + criticModels.length > 0);
    if (isOverridden || !preferred) return undefined;
    return requiredModelOf(definition) ?? (providers.offers(preferred.provider) ? preferred : undefined);
  };
  const definitionNotes = [
    ...notes,
    ...definitions.flatMap((definition) => notesOn(definition, ownModelOf(definition) !== undefined)),
  ];

  return (authors) => {
    const isAuthorFamily = ({ family }: Model) => family !== undefined && authors.includes(family);
    const [first, ...rest] = candidates.map(connect) as [Model, ...Model[]];
    const defaultModel = [first, ...rest].find((model) => !isAuthorFamily(model)) ?? first;
    const reviewerFor = (role: keyof typeof others): Reviewer => {
      const name = others[role];
      return { role, model: name ? connect(name) : defaultModel };
    };
    const chosen = criticModels.length > 0 && !hasModelOverride ? criticModels : settings.model;
    const critics = (definitions.length > 0 ? definitions : [undefined]).flatMap((definition) => {
      const own = definition && ownModelOf(definition);
      const models = own ? [connect(own)] : chosen.length > 0 ? chosen.map(connect) : [defaultModel];
      return models.map((model) => ({ role: "critic" as const, model, definition }));
    });

    const isThorough = settings.depth === "thorough";
    const reviewers = [
      ...critics,
      ...(isThorough ? [reviewerFor("red-team"), reviewerFor("simplifier")] : []),
    ];
    const refuter = reviewerFor("refuter");
    const ofAuthorFamily = [...reviewers, refuter].map(({ model }) => model).filter(isAuthorFamily);
    return {
      explorer: isThorough ? reviewerFor("explorer") : undefined,
      reviewers,
      refuter,
      lead: reviewerFor("lead"),
      familyNotes: unique(ofAuthorFamily.map(familyNote)),
      definitionNotes,
    };
  };
}

function familyNote({ label, family }: Model): string {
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
