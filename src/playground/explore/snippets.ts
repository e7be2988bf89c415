// The code and the command that solve the problem on screen.
import type { Spec } from "../../catalogue/spec.js";
import { dataOf, type Point } from "./points.js";

/** Spells a part of a spec by its builder, whose arguments are its fields in order. `builders` gathers their names. */
function spelt(part: unknown, builders: Set<string>): string {
  if (Array.isArray(part)) return `[${part.map((item) => spelt(item, builders)).join(", ")}]`;
  if (typeof part !== "object") return JSON.stringify(part);
  const { type, ...fields } = part as { type: string };
  builders.add(type);
  return `${type}(${spelt(Object.values(fields), builders).slice(1, -1)})`;
}

export function codeOf(spec: Spec, points: readonly Point[]): string {
  const builders = new Set(["solve"]);
  const fields = Object.entries(spec).map(([name, part]) => `  ${name}: ${spelt(part, builders)},`);
  const { x, y } = dataOf(points);
  return [
    `import { ${[...builders].sort().join(", ")} } from "risksvm";`,
    "",
    `const x = ${JSON.stringify(x)};`,
    `const y = ${JSON.stringify(y)};`,
    "const result = solve({ x, y }, {",
    ...fields,
    "});",
    "console.log(result.status, result.objective);",
  ].join("\n");
}

export const commandOf = (spec: Spec) =>
  `risksvm train points.csv --numeric x1,x2 --scale none --spec '${JSON.stringify(spec)}'`;

export const csvOf = (points: readonly Point[]) =>
  ["x1,x2,label", ...points.map(({ x, y, label }) => `${x},${y},${label}`), ""].join("\n");
