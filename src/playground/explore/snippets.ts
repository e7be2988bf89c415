// The code and the command that solve the problem on screen.
import type { Spec } from "../../catalogue/spec.js";
import type { Point } from "./points.js";
import { dataOf, type SceneTask } from "./tasks.js";

/** Spells a part of a spec by its builder, whose arguments are its fields in order. `builders` gathers their names. */
function spelt(part: unknown, builders: Set<string>): string {
  if (Array.isArray(part)) return `[${part.map((item) => spelt(item, builders)).join(", ")}]`;
  if (typeof part !== "object") return JSON.stringify(part);
  const { type, ...fields } = part as { type: string };
  builders.add(type);
  return `${type}(${spelt(Object.values(fields), builders).slice(1, -1)})`;
}

export function codeOf(spec: Spec, task: SceneTask, points: readonly Point[]): string {
  const builders = new Set(["solve"]);
  const fields = Object.entries(spec).map(([name, part]) => `  ${name}: ${spelt(part, builders)},`);
  const { x, y } = dataOf(task, points);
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

export const commandOf = (spec: Spec, { flags }: SceneTask) =>
  `risksvm train points.csv ${flags} --spec '${JSON.stringify(spec)}'`;

export function csvOf({ header, row, target }: SceneTask, points: readonly Point[]): string {
  const width = header.split(",").length;
  return [header, ...points.map((point) => [...row(point), target(point)].slice(0, width).join()), ""].join("\n");
}
