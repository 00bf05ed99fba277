import { readFileSync } from "node:fs";
import Ajv from "ajv";
import AjvDraft4 from "ajv-draft-04";
import addFormats from "ajv-formats";
import { once } from "../../src/util/collections.ts";

/** Gives a value's faults, or null. `reviver` may alter the schema. */
function validator(ajv, path, reviver) {
  const compiled = once(() =>
    addFormats(ajv).compile(
      JSON.parse(readFileSync(new URL(`../../${path}`, import.meta.url), "utf8"), reviver),
    ),
  );
  return (value) => (compiled()(value) ? null : compiled().errors);
}

const closed = (_, value) => (value?.type === "object" ? { ...value, additionalProperties: false } : value);

export const faultsInConfig = validator(new Ajv({ allowUnionTypes: true }), "schemas/config.schema.json");
/** Stricter than the published schema, so that a field which it lacks is found. */
export const faultsInReport = validator(new Ajv(), "schemas/report.schema.json", closed);
export const faultsInSarif = validator(
  new AjvDraft4({ strict: false, unicodeRegExp: false }),
  "node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json",
);

/** Every report that a test reads must fit the published schema. */
export function parseReport(text) {
  const report = JSON.parse(text);
  const faults = faultsInReport(report);
  if (faults) throw new Error(`The report does not fit its schema: ${JSON.stringify(faults)}`);
  return report;
}
