import type { Reference } from "../../plan/plan.ts";
import { nameOf } from "../../util/paths.ts";
import type { CapReason } from "../../verdict/severity.ts";
import { Products } from "../products.ts";
import type { Scene } from "../scene.ts";

export interface SiblingExcuse {
  path: string;
  /** Set if the sibling only lowers the finding's severity. */
  cap?: Extract<CapReason, "listedBySibling" | "createdByFinishedSibling">;
}

type Making = "makes" | "lists" | undefined;

export function siblingMakingPath(path: string, scene: Scene): Promise<SiblingExcuse | undefined> {
  return bestExcuse(nameOf(path), (products) => making(products.makersOfPath(path)), scene);
}

export function siblingMakingName(name: string, scene: Scene): Promise<SiblingExcuse | undefined> {
  const makes = (products: Products) =>
    products.defined.has(name) || making(products.makersOfName(name)) === "makes";
  return bestExcuse(name, (products) => (makes(products) ? "makes" : undefined), scene);
}

function making(makers: Reference[]): Making {
  if (makers.length === 0) return undefined;
  return makers.some(
    (maker) => maker.certainty !== "hedged" || (maker.kind === "path" && maker.standing === "declared"),
  )
    ? "makes"
    : "lists";
}

async function bestExcuse(name: string, judge: (products: Products) => Making, scene: Scene) {
  const excuses = (await scene.siblings.mentioning(name)).flatMap(({ path, plan }): SiblingExcuse[] => {
    const verdict = judge(Products.of(plan));
    if (!verdict) return [];
    const { promised, present } = scene.progressOf(plan);
    // If most of its files exist, the sibling was carried out, and this one was probably removed since.
    if (present > promised / 2) return [{ path, cap: "createdByFinishedSibling" }];
    return [{ path, cap: verdict === "lists" ? "listedBySibling" : undefined }];
  });
  return (
    excuses.find(({ cap }) => !cap) ?? excuses.find(({ cap }) => cap === "listedBySibling") ?? excuses[0]
  );
}
