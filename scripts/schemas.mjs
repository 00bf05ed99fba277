// Writes schemas/ from the config's Zod schema and from the report's type.
import { mkdirSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { resolve } from "node:path";
import { build } from "esbuild";
import { createGenerator } from "ts-json-schema-generator";

// Node 20 cannot import TypeScript.
const compiled = resolve("node_modules/.cache/plangate-schema.cjs");
await build({
  stdin: {
    contents: 'export { settingsSchema } from "./src/config/schema.ts"; export { toJSONSchema } from "zod";',
    resolveDir: ".",
  },
  outfile: compiled,
  bundle: true,
  platform: "node",
});
const { settingsSchema, toJSONSchema } = createRequire(import.meta.url)(compiled);

/** Turns each `alsoTakes` of config/values.ts into alternatives. */
function withOtherForms(_key, value) {
  if (!value?.alsoTakes) return value;
  const { alsoTakes, description, default: initial, ...plain } = value;
  return { description, default: initial, anyOf: [plain, ...alsoTakes] };
}

const config = toJSONSchema(settingsSchema, { io: "input", target: "draft-7" });
const report = createGenerator({
  path: "src/verdict/result.ts",
  skipTypeCheck: true,
  topRef: false,
  // Later releases may add fields.
  additionalProperties: true,
}).createSchema("Result");

mkdirSync("schemas", { recursive: true });
for (const [name, schema] of Object.entries({ config, report })) {
  const titled = { $schema: schema.$schema, title: `plangate ${name}`, ...schema };
  writeFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(titled, withOtherForms, 2)}\n`);
}
