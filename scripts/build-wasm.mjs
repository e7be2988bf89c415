// Compiles assembly/ and embeds it in a TypeScript module, so that bundlers need no set-up.
import { createHash } from "node:crypto";
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";

const TARGET = "src/linalg/module.generated.ts";
const FLAGS = "-O3 --noAssert --enable simd --runtime stub --importMemory --bindings raw --disableWarning 112".split(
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

export async function buildWasm() {
  const hash = createHash("sha256").update(readFileSync(new URL(import.meta.url)));
  for (const file of readdirSync("assembly", { recursive: true }).sort())
    if (file.endsWith(".ts")) hash.update(readFileSync(`assembly/${file}`));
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

  const signatures = [...output.get("simd.d.ts").matchAll(/export function (.*;)/g)].map(([, text]) => `  ${text}`);
  const base64 = Buffer.from(output.get("simd.wasm")).toString("base64");
  writeFileSync(
    TARGET,
    `${stamp}\nexport interface Simd {\n${signatures.join("\n")}\n}\nexport const base64: string = "${base64}";\n`,
  );
}
