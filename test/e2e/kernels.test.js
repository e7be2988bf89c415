import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cvar, decisionFunction, hinge, l2, polynomial, rbf, solve, squared } from "../../src/index.js";
import { curved, kernelValue } from "../kernels/support.js";
import { expectNear, risksvm, scratchFolder } from "../tables/support.js";

const rounded = ({ x, y }) => ({ x: x.map((row) => row.map((value) => Number(value.toFixed(4)))), y });
const data = rounded(curved(1500, 12, { density: 0.7 }));
const fresh = curved(50, 12, { seed: 2 }).x;

/** The scores of the model that LIBSVM's own program trains, and the sum of its multipliers. */
function libsvm(kernel, flags) {
  const cwd = scratchFolder();
  const lines = data.x.map((row, i) => `${data.y[i]} ${row.map((value, j) => `${j + 1}:${value}`).join(" ")}\n`);
  writeFileSync(join(cwd, "rows"), lines.join(""));
  execFileSync("svm-train", [..."-q -e 1e-7".split(" "), ...flags.split(" "), "rows", "model"], { cwd });
  const [header, body] = readFileSync(join(cwd, "model"), "utf8").split("\nSV\n");
  const support = body
    .trim()
    .split("\n")
    .map((line) =>
      line
        .trim()
        .split(" ")
        .map((cell) => Number(cell.split(":").at(-1))),
    );
  const rho = Number(header.match(/rho (\S+)/)[1]);
  return {
    scores: fresh.map((x) => support.reduce((sum, [weight, ...z]) => sum + weight * kernelValue(kernel, x, z), -rho)),
    mass: support.reduce((sum, [weight]) => sum + Math.abs(weight), 0),
  };
}

test.each([
  [rbf(0.125), "-t 2 -g 0.125"],
  [polynomial(0.125, 3, 1), "-t 1 -g 0.125 -d 3 -r 1"],
])("the C-SVM and the ν-SVM with %o score as LIBSVM's do", (kernel, flags) => {
  const ours = (risk) =>
    decisionFunction(solve(data, { risk, regularizer: [squared(l2())], kernel }, { tolerance: 1e-9 }), fresh);
  expectNear(ours(hinge(2 * 1500)), libsvm(kernel, `${flags} -c 2`).scores, 1e-4);
  // Our multipliers add up to 1, while LIBSVM scales its own to a margin of 1.
  const { scores, mass } = libsvm(kernel, `${flags} -s 1 -n 0.5`);
  expectNear(
    ours(cvar(0.5)).map((score) => mass * score),
    scores,
    1e-4,
  );
});

test("reproduce kernels stays within the theorems' bounds, and comes closer to l2 at a low rank", () => {
  const { ranks } = JSON.parse(risksvm(scratchFolder(), ["reproduce", "kernels", "--json"]).stdout);
  expect(ranks.map(({ rank }) => rank)).toEqual([569, 100, 50, 30, 20, 10, 5, 3]);
  for (const { ratio, bound, parallelism } of ranks.flatMap(({ norms }) => norms)) {
    expect(ratio).toBeGreaterThan(1 - 1e-6);
    expect(ratio).toBeLessThan(bound);
    expect(parallelism).toBeGreaterThan(1 / bound);
  }
  for (const [j, { ratio }] of ranks.at(-1).norms.entries()) expect(ratio).toBeLessThan(ranks[0].norms[j].ratio);
});
