// Figures 2 and 3: what a lower rank does to the time of the kernel ν-SVM, and to the proximity of other norms to l2.

import { ball, cvar, l2, precomputed, squared } from "../../catalogue/index.js";
import type { Spec } from "../../catalogue/spec.js";
import { range } from "../../linalg/arrays.js";
import { FormulaMatrix } from "../../linalg/kernel/formula-matrix.js";
import { productOf } from "../../linalg/kernel/products.js";
import type { Rows } from "../../linalg/rows.js";
import { drain } from "../../linalg/steps.js";
import { Workspace } from "../../linalg/workspace.js";
import { factorFeatures, readRows } from "../../solver/kernel/features.js";
import { solve } from "../../solver/solve.js";
import type { Data } from "../../solver/types.js";
import { proximity } from "../../theory/norms.js";
import { aligned } from "../output.js";
import { compareAt, polyhedralNorms } from "./proximity.js";
import { type Reproduction, readWdbc } from "./reproduction.js";

const RANKS = [569, 100, 50, 30, 20, 10, 5, 3];
/** The paper gives σ = 100 but not its formula; this is the usual exp(−‖x − z‖²/(2σ²)). */
const GAMMA = 1 / (2 * 100 ** 2);
const TIMED_NUS = Array.from({ length: 14 }, (_, k) => (k + 1) / 20);
const COMPARED_NU = 0.4;

/** For each rank r, the rows of Γᵀ and the matrix ΓᵀΓ, before the labels' signs. */
function truncations(x: Rows, rows: number) {
  const workspace = Workspace.acquire();
  const kernel = new FormulaMatrix(workspace, { family: "distance", gamma: GAMMA }, x, range(0, rows));
  drain(kernel.loader(x)(range(0, rows), 0));
  const { matrix } = drain(factorFeatures(kernel, rows, rows));
  const all = RANKS.map((rank) => {
    const leading = matrix.someColumns(0, Math.min(rank, matrix.cols));
    const gram = drain(productOf(workspace, leading, leading.transposed()));
    const padded = (row: Float64Array) => Float64Array.from({ length: rank }, (_, j) => row[j] ?? 0);
    return { rank, features: readRows(workspace, leading).map(padded), gram: readRows(workspace, gram) };
  });
  workspace.release();
  return all;
}

/** The mean time of a solve, and how many ν give no classifier. */
function timed(data: Data, rest: Omit<Spec, "risk">) {
  const start = performance.now();
  const statuses = TIMED_NUS.map((nu) => solve(data, { risk: cvar(1 - nu), ...rest }).status);
  const seconds = (performance.now() - start) / 1000 / statuses.length;
  return { seconds, optimal: statuses.filter((status) => status === "optimal").length };
}

export async function kernelFigures(): Promise<Reproduction> {
  const { x, y } = (await readWdbc()).data;
  const ranks = truncations(x, y.length).map(({ rank, features, gram }) => {
    const norms = polyhedralNorms(rank);
    const compared = compareAt(COMPARED_NU, { x: features, y }, norms, 1e-7);
    return {
      rank,
      decomposed: timed({ x: features, y }, { regularizer: [ball(l2())] }),
      standard: timed({ x: gram, y }, { regularizer: [squared(l2())], kernel: precomputed() }),
      norms: norms.map((norm, j) => ({
        norm: norm.type,
        bound: proximity(norm, rank).ratio,
        ratio: compared[j]["5b"],
        parallelism: compared[j]["5d"],
        cosine: compared[j]["6a"],
      })),
    };
  });

  const time = ({ seconds, optimal }: ReturnType<typeof timed>) => `${(1000 * seconds).toFixed(1)} ms (${optimal})`;
  const panel = (caption: string, cell: (values: (typeof ranks)[0]["norms"][0]) => string) =>
    `${caption}\n${aligned([
      ["rank", ...ranks[0].norms.map(({ norm }) => norm)],
      ...ranks.map(({ rank, norms }) => [`${rank}`, ...norms.map(cell)]),
    ])}`;
  const text = [
    `The ν-SVM on unscaled WDBC with the rbf kernel at σ = 100 (gamma = ${GAMMA}), cut to its leading eigenvectors.\n` +
      "The paper draws these figures without printing their values.",
    "Figure 2. The mean time of a solve over ν = 0.05, 0.10, …, 0.70, without the eigenvectors' own time. In brackets,\n" +
      "how many of the 14 are optimal; at a low rank the classes overlap, and a small ν is trivial.\n" +
      aligned([
        ["rank", "decomposed, on Γ", "standard, on ΓᵀΓ"],
        ...ranks.map(({ rank, decomposed, standard }) => [`${rank}`, time(decomposed), time(standard)]),
      ]),
    `Figure 3. Proximity to the l2 classifier at ν = ${COMPARED_NU}. In every panel, 1 is the l2 norm itself.`,
    panel("(a) φ₂/(φ/‖w‖₂), and its bound U/L", ({ ratio, bound }) => `${ratio.toFixed(4)} (${bound.toFixed(2)})`),
    panel("(b) the cosine between w and Γλ, which the dual strategy takes to be 1", (v) => v.parallelism.toFixed(4)),
    panel("(c) the cosine between the norm's w and that of l2", ({ cosine }) => cosine.toFixed(4)),
  ].join("\n\n");
  return { text, values: { gamma: GAMMA, timedNus: TIMED_NUS, comparedNu: COMPARED_NU, ranks } };
}
