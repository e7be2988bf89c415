// Compiles assembly/ and embeds it in a TypeScript module, so that bundlers need no set-up.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

const TARGET = "src/linalg/module.generated.ts";
const FLAGS =
  "-O3 --noAssert --enable simd --runtime stub --use abort= --importMemory --bindings raw --disableWarning 112".split(
    " ",
  );

/** Inlines every function that takes or returns a v128. TypeScript's syntax has no place for `@inline` on a function. */
function inlineLaneFunctions({ Node, NodeKind }) {
  return {
    afterParse({ sources }) {
      for (const statement of sources.filter((source) => !source.isLibrary).flatMap((source) => source.statements)) {
        if (statement.kind !== NodeKind.FunctionDeclaration || !/v128/.test(statement.signature.range)) continue;
        const { range } = statement;
        statement.decorators = [Node.createDecorator(Node.createIdentifierExpression("inline", range), null, range)];
      }
    },
  };
}

/** The fields of each `@unmanaged` class, in order and with their types. A loop with many arguments takes one such record. */
function recordsIn(sources) {
  const classes = [...sources.join("").matchAll(/@unmanaged\s+export class (\w+) \{(.*?)^\}/gms)];
  const fieldsOf = (body) => [...body.matchAll(/^ {2}(\w+)!: (\w+);/gm)].map(([, name, type]) => [name, type]);
  return Object.fromEntries(classes.map(([, name, body]) => [name, Object.fromEntries(fieldsOf(body))]));
}

export async function buildWasm() {
  const hash = createHash("sha256").update(readFileSync(new URL(import.meta.url)));
  const files = readdirSync("assembly", { recursive: true }).filter((file) => file.endsWith(".ts"));
  const sources = files.sort().map((file) => readFileSync(`assembly/${file}`, "utf8"));
  for (const source of sources) hash.update(source);
  const stamp = `// Built from assembly/ (${hash.digest("hex")}).`;
  if (existsSync(TARGET) && readFileSync(TARGET, "utf8").startsWith(stamp)) return;

  const { main } = await import("assemblyscript/asc");
  const output = new Map();
  const { error } = await main(["assembly/index.ts", "--outFile", "simd.wasm", ...FLAGS], {
    stderr: process.stderr,
    transforms: [inlineLaneFunctions(await import("assemblyscript"))],
    writeFile: (name, contents) => void output.set(name, contents),
  });
  if (error) throw error;

  // A record is passed as its address.
  const declarations = output.get("simd.d.ts").replace(/__Record\d+<\w+>/g, "number");
  const signatures = [...declarations.matchAll(/export function (.*;)/g)].map(([, text]) => `  ${text}`);
  const base64 = Buffer.from(output.get("simd.wasm")).toString("base64");
  writeFileSync(
    TARGET,
    `${stamp}\nexport interface Simd {\n${signatures.join("\n")}\n}\n` +
      `export const records = ${JSON.stringify(recordsIn(sources))} as const;\n` +
      `export const base64: string = "${base64}";\n`,
  );
}
