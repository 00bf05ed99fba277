// Writes schemas/ from the Zod schemas of the config and the report.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { build } from "esbuild";

// Node 20 cannot import TypeScript.
const compiled = join(mkdtempSync(join(tmpdir(), "plangate-schemas-")), "schema.cjs");
await build({
  stdin: {
    contents: `export { settingsSchema } from "./src/config/schema.ts";
      export { resultSchema } from "./src/verdict/schema.ts";
      export { toJSONSchema } from "zod";`,
    resolveDir: ".",
  },
  outfile: compiled,
  bundle: true,
  platform: "node",
});
const { resultSchema, settingsSchema, toJSONSchema } = createRequire(import.meta.url)(compiled);
rmSync(dirname(compiled), { recursive: true });

/** Turns each `alsoTakes` of config/values.ts into alternatives. */
function withOtherForms(_key, value) {
  if (!value?.alsoTakes) return value;
  const { alsoTakes, description, default: initial, ...plain } = value;
  return { description, default: initial, anyOf: [plain, ...alsoTakes, { type: "null" }] };
}

// As input, an object allows further fields, which later releases may add to the report.
const [config, report] = [settingsSchema, resultSchema].map((schema) =>
  toJSONSchema(schema, { io: "input", target: "draft-7" }),
);

mkdirSync("schemas", { recursive: true });
for (const [name, schema] of Object.entries({ config, report })) {
  const titled = { $schema: schema.$schema, title: `plangate ${name}`, ...schema };
  writeFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(titled, withOtherForms, 2)}\n`);
}
