// Writes schemas/ from the config's Zod schema and from the report's type.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { build } from "esbuild";
import { createGenerator } from "ts-json-schema-generator";

// Node 20 cannot import TypeScript.
const compiled = join(mkdtempSync(join(tmpdir(), "plangate-schemas-")), "schema.cjs");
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
rmSync(dirname(compiled), { recursive: true });

/** Turns each `alsoTakes` of config/values.ts into alternatives. */
function withOtherForms(_key, value) {
  if (!value?.alsoTakes) return value;
  const { alsoTakes, description, default: initial, ...plain } = value;
  return { description, default: initial, anyOf: [plain, ...alsoTakes, { type: "null" }] };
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
