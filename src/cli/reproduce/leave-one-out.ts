// Table 7: leave-one-out errors of the ν-SVM on WDBC, under l2 and under the CVaR norm.
import { ball, cvar, cvarNorm, l2 } from "../../catalogue/index.js";
import { leaveOneOut } from "../../selection/validation/leave-one-out.js";
import { trainingSetOf } from "../../tasks/training-set.js";
import { bestAlpha } from "../../theory/norms.js";
import { aligned } from "../output.js";
import { type Reproduction, readWdbc } from "./reproduction.js";

/** ν; the error rates of l2 in and out of sample, in percent; the chosen α; and its two error rates. */
const PRINTED = [
  [0.01, 0.05, 5.45, 0.817, 0, 5.1],
  [0.05, 1.24, 4.39, 0.967, 1.23, 3.69],
  [0.1, 3.37, 4.75, 0, 3.52, 4.39],
  [0.3, 9.49, 9.49, 0.967, 9.14, 9.14],
  [0.5, 13.18, 13.18, 0, 13.05, 13.18],
  [0.7, 21.74, 21.97, 0.967, 20.92, 21.27],
];

const NOTES = `Each cell is computed (printed); * marks a difference above 0.01 points. The last three columns count the errors out
of sample at each α. At ν = 0.5, b is not unique, and is taken from the middle of its interval. As in the paper, α is
chosen on the very errors that are reported, which favours the CVaR norm.`;

export async function table7(): Promise<Reproduction> {
  const start = performance.now();
  const { table, data } = await readWdbc();
  const { rows: m, cols: n } = data.x;
  // The l1 norm, the CVaR norm closest to l2, and the linf norm.
  const alphas = [0, bestAlpha(n), 1 - 1 / n];
  let fits = 0;
  const rows = [];
  for (const [nu, ...printed] of PRINTED) {
    const cells = [];
    for (const norm of [l2(), ...alphas.map(cvarNorm)]) {
      const spec = { risk: cvar(1 - nu), regularizer: [ball(norm)] };
      const leftOut = await leaveOneOut(trainingSetOf(table, { spec, scale: "none" }), 0);
      const errors = leftOut.scores.filter((score, i) => score >= 0 !== data.y[i] > 0).length;
      const inSample = (100 * leftOut.trainingErrors) / (m * (m - 1));
      cells.push({ norm, errors, inSample, outOfSample: (100 * errors) / m });
      fits += leftOut.fits;
    }
    rows.push({ nu, l2: cells[0], cvar: cells.slice(1), printed });
  }

  const cell = (rate: number, printed: number) =>
    `${rate.toFixed(2)} (${printed.toFixed(2)})${Math.abs(rate - printed) > 0.01 ? "*" : ""}`;
  const lines = rows.map(({ nu, l2, cvar, printed }) => {
    const fewest = Math.min(...cvar.map(({ errors }) => errors));
    const best = alphas.filter((_, k) => cvar[k].errors === fewest);
    const alpha = best.find((tied) => Math.abs(tied - printed[2]) < 1e-3) ?? best[0];
    const chosen = cvar[alphas.indexOf(alpha)];
    return [
      nu.toFixed(2),
      cell(l2.inSample, printed[0]),
      cell(l2.outOfSample, printed[1]),
      `${alpha.toFixed(3)} (${printed[2].toFixed(3)})`,
      cell(chosen.inSample, printed[3]),
      cell(chosen.outOfSample, printed[4]),
      ...cvar.map(({ errors }) => String(errors)),
    ];
  });
  const header = [
    "nu",
    "l2 in",
    "l2 out",
    "best alpha",
    "cvar in",
    "cvar out",
    ...alphas.map((alpha) => alpha.toFixed(3)),
  ];
  const problems = m * rows.length * (alphas.length + 1);
  const seconds = (performance.now() - start) / 1000;
  const title = "Table 7. Leave-one-out error rates of the ν-SVM in percent, in and out of sample.";
  const effort = `${fits} fits solved all ${problems} problems, in ${seconds.toFixed(1)} s.`;
  return {
    text: `${title}\n${NOTES}\n\n${aligned([header, ...lines])}\n\n${effort}`,
    values: { rows, problems, fits, seconds },
  };
}
