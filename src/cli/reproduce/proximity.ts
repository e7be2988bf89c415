// Tables 4, 5 and 6: how close the polyhedral norms come to l2, in theory and on WDBC.
import { ball, cvar, cvarNorm, deltoidal, dualCvar, dualDeltoidal, l1, l2, linf } from "../../catalogue/index.js";
import type { NormSpec } from "../../catalogue/spec.js";
import { solve } from "../../solver/solve.js";
import type { Data } from "../../solver/types.js";
import { cosine, proximityBounds } from "../../theory/bounds.js";
import { bestAlpha, bestTau, proximity } from "../../theory/norms.js";
import { aligned } from "../output.js";
import { PANELS, TABLE_4 } from "./printed.js";
import { type Reproduction, readWdbc } from "./reproduction.js";

const LEGEND = "Each cell is computed (printed); * marks a difference above 0.0001.";

const cell = (computed: number, printed: number | null) =>
  printed === null
    ? computed.toFixed(4)
    : `${computed.toFixed(4)} (${printed.toFixed(4)})${Math.abs(computed - printed) > 1e-4 ? "*" : ""}`;

export function table4(): Reproduction {
  const columns = ["l1 U/L", "alpha*", "cvar U/L", "tau*", "deltoidal U/L", "deltoidal L", "deltoidal U"];
  const rows = Object.entries(TABLE_4).map(([key, printed]) => {
    const n = Number(key);
    const [alpha, tau] = [bestAlpha(n), bestTau(n)];
    const { ratio, low, high } = proximity(deltoidal(tau), n);
    const computed = [proximity(l1(), n).ratio, alpha, proximity(cvarNorm(alpha), n).ratio, tau, ratio, low, high];
    return { n, computed, printed };
  });
  const cells = rows.map(({ n, computed, printed }) => [
    `${n}`,
    ...computed.map((value, j) => cell(value, printed[j])),
  ]);
  const title = "Table 4. The best constants with L·‖x‖₂ ≤ ‖x‖ ≤ U·‖x‖₂ in n dimensions.";
  return { text: `${title}\n${LEGEND}\n\n${aligned([["n", ...columns], ...cells])}`, values: { columns, rows } };
}

type Panel = keyof typeof PANELS;

const CAPTIONS: Record<Panel, string> = {
  "5a": "φ₂/φ, the l2 optimum over the norm's; the paper prints the inverse for the three dual norms",
  "5b": "φ₂/(φ/‖w‖₂), from 1 to U/L",
  "5c": "−‖Gλ‖₂/φ₂, from 1 to U/L",
  "5d": "the cosine between w and Gλ, from L/U to 1",
  "6a": "the cosine between the norm's w and that of l2",
  "6b": "the cosine between the norm's λ and that of l2",
};

/** The paper's six, each as close to l2 as it can be in d dimensions. */
export function polyhedralNorms(d: number): NormSpec[] {
  const [alpha, tau] = [bestAlpha(d), bestTau(d)];
  return [l1(), linf(), cvarNorm(alpha), dualCvar(alpha), deltoidal(tau), dualDeltoidal(tau)];
}

/** Every panel's value for each norm, at one ν. The norms come in pairs, each followed by its dual. */
export function compareAt(
  nu: number,
  data: Data,
  norms: readonly NormSpec[],
  tolerance = 1e-10,
): Record<Panel, number>[] {
  const fitted = (norm: NormSpec) => {
    const spec = { risk: cvar(1 - nu), regularizer: [ball(norm)] };
    // On these unscaled columns, w settles to four digits only at a very small gap.
    const result = solve(data, spec, { tolerance });
    if (!(result.gap <= 1e-7)) throw new Error(`the ${norm.type} problem at ν = ${nu} ended as ${result.status}`);
    return { ...result, bounds: proximityBounds(data, spec, result) };
  };
  const euclidean = fitted(l2());
  return norms.map(fitted).map(({ objective, w, dual, bounds }, k) => {
    const [byDual, byPrimal] = bounds.sharpened ?? bounds.l2Optimum;
    return {
      "5a": (euclidean.objective / objective) ** (k % 2 ? -1 : 1),
      "5b": euclidean.objective / byPrimal,
      "5c": byDual / euclidean.objective,
      "5d": bounds.cosine ?? Number.NaN,
      "6a": cosine(w, euclidean.w),
      "6b": cosine(dual, euclidean.dual),
    };
  });
}

async function panelTable(number: string, title: string, note: string): Promise<Reproduction> {
  const { data } = await readWdbc();
  const norms = polyhedralNorms(data.x.cols);
  const byNu = Array.from({ length: 14 }, (_, k) => compareAt((k + 1) / 20, data, norms));
  const [rows, columns] = [["max", "median", "min"], norms.map(({ type }) => type)];
  const constants = norms.map((norm) => proximity(norm, data.x.cols).ratio);

  const values: Record<string, object> = { rows, columns, "U/L": constants };
  const parts = [`${title}\nThe ν-SVM on unscaled WDBC, over ν = 0.05, 0.10, …, 0.70.\n${LEGEND}`];
  for (const panel of (Object.keys(PANELS) as Panel[]).filter((name) => name.startsWith(number))) {
    const sorted = norms.map((_, j) => Float64Array.from(byNu, (ratios) => ratios[j][panel]).sort());
    const computed = [sorted.map((v) => v[13]), sorted.map((v) => (v[6] + v[7]) / 2), sorted.map((v) => v[0])];
    const cells = computed.map((row, i) => [rows[i], ...row.map((value, j) => cell(value, PANELS[panel][i][j]))]);
    values[panel] = { computed, printed: PANELS[panel] };
    parts.push(`(${panel[1]}) ${CAPTIONS[panel]}\n${aligned([["", ...columns], ...cells])}`);
  }
  parts.push(`U/L is ${constants.map((ratio, j) => `${ratio.toFixed(4)} for ${columns[j]}`).join(", ")}.\n${note}`);
  return { text: parts.join("\n\n"), values };
}

export const table5 = () =>
  panelTable(
    "5",
    "Table 5. The ratios that Theorems 8 and 9 bound.",
    "The marked cells differ in the last digit only. Standardised columns would match none of the cells.",
  );

export const table6 = () =>
  panelTable(
    "6",
    "Table 6. How alike the solutions are to those of the l2 norm.",
    "The paper calls these correlations, but its values are cosines: they match only when the vectors are not centred.",
  );
