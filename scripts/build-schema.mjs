// Writes the JSON Schema of the model file, from the schema that checks a file as it loads.
import { writeFileSync } from "node:fs";
import { toJsonSchema } from "@valibot/to-json-schema";
import { build } from "esbuild";

export async function buildSchema() {
  const entryPoints = ["src/model/model-data.ts"];
  const { outputFiles } = await build({ entryPoints, bundle: true, format: "esm", write: false });
  const { modelSchema } = await import(`data:text/javascript,${encodeURIComponent(outputFiles[0].text)}`);
  // JSON has no number that is not finite.
  const schema = { title: "risksvm model", ...toJsonSchema(modelSchema, { ignoreActions: ["finite", "check"] }) };
  writeFileSync("dist/model.schema.json", `${JSON.stringify(schema, null, 2)}\n`);
}
