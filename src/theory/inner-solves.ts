// Subgradients and conjugates of risks that have no formula for them, from their epigraph forms.
import { ONLY_CONVEX } from "../catalogue/families.js";

import { Affine } from "../catalogue/form/affine.js";
import { Form } from "../catalogue/form/form.js";
import { needsCuts } from "../catalogue/form/needs-cuts.js";
import { toProgram } from "../catalogue/form/program.js";
import { linf } from "../catalogue/norms/index.js";
import { compileSpec } from "../catalogue/objective.js";
import { mean } from "../catalogue/risks/index.js";
import { ball } from "../catalogue/terms/index.js";
import type { Risk } from "../catalogue/types.js";
import { minimiseProgram } from "../conic/minimise.js";
import { InputError } from "../errors.js";
import { dot, largestMagnitude, plusScaled, range, sumOfMagnitudes } from "../linalg/arrays.js";
import type { DenseRows } from "../linalg/rows.js";
import { minimiseEpigraph } from "../problem/evaluate.js";
import { poseSample } from "../problem/pose.js";
import { runPlan } from "../solver/algorithm.js";
import { openCertificate } from "../solver/null-model.js";
import { PLAN } from "../solver/plan.js";
import { inWorkspace, partialSample } from "./inputs.js";

/** Cutting planes in as many dimensions as there are rows soon become slow. */
const MOST_ROWS_BY_CUTS = 40;

/** Whether the risk's form treats some of the rows apart. */
function splitsRows(risk: Risk, p: Float64Array) {
  const form = new Form();
  const cost = risk.epigraph(form, Affine.variable({ kind: "input", block: { side: "loss", size: p.length } }), p);
  return [cost, ...form.inequalities].some(({ terms }) => [...terms.keys()].some(({ block }) => block?.indices));
}

/** Has the solver minimise F(centre + d) − tilt·d over the d = directions·w with ‖w‖∞ ≤ radius. */
function minimiseInBox(
  risk: Risk,
  p: Float64Array,
  centre: Float64Array,
  tilt: Float64Array,
  directions: DenseRows,
  radius: number,
) {
  const moved: Risk = {
    traits: { ...risk.traits, ...ONLY_CONVEX, polyhedral: risk.traits.polyhedral },
    implicit: risk.implicit,
    value: (d, _, evaluate) => evaluate(risk, plusScaled(centre, 1, d), p) - dot(tilt, d),
    epigraph: (form, d) => risk.epigraph(form, d.plus(centre), p).minus(d.sum(tilt)),
  };
  const { cols } = directions;
  const sample = { ...partialSample(p.length, { y: p.map(() => -1) }), p, inputColumns: cols };
  const compiled = compileSpec({ risk: mean(), regularizer: [ball(linf(), radius)], intercept: false }, sample, cols);
  return inWorkspace(function* (workspace) {
    const { problem } = poseSample(workspace, directions, sample, compiled);
    const certificate = yield* openCertificate({ ...problem, risk: moved }, 1e-9);
    yield* runPlan({ certificate, plan: PLAN, trace: [] });
    return certificate;
  });
}

export function subgradientByForm(risk: Risk, losses: Float64Array, p: Float64Array): Float64Array {
  const together = { rows: p.length, cols: 1, values: p.map(() => 1) };
  // The multipliers of a problem whose losses can hardly move are a subgradient.
  const proof = needsCuts(risk, p)
    ? minimiseInBox(risk, p, losses, new Float64Array(p.length), together, 1e-10 * (largestMagnitude(losses) || 1))
        .proof
    : inWorkspace((workspace) => minimiseEpigraph(workspace, risk, losses, p)).proof;
  if (!proof) throw new InputError("arithmetic ran out before a subgradient was found; scale the losses down");
  return proof.dual;
}

/**
 * The supremum of λ·L − F(L) over ‖L‖∞ ≤ radius. Where that takes cutting planes on too many rows, L is held to the span
 * of the given columns. If every model's losses lie there, this conjugate proves as much as the whole one does.
 */
export function conjugateInBox(
  risk: Risk,
  dual: Float64Array,
  p: Float64Array,
  radius: number,
  span?: () => DenseRows,
): number {
  const rows = p.length;
  const cuts = needsCuts(risk, p);
  const directions = cuts && rows > MOST_ROWS_BY_CUTS ? span?.() : undefined;
  if (cuts && rows > MOST_ROWS_BY_CUTS && !directions)
    throw new InputError(
      `the conjugate of a custom risk, or of a combination that holds gini, is limited to ${MOST_ROWS_BY_CUTS} rows; ` +
        "verify takes any number",
    );
  const scale = radius * (sumOfMagnitudes(dual) + 1e-4);
  // Such forms take only the solver's input as their losses. The others take local variables, which need no matrix.
  if (cuts || splitsRows(risk, p)) {
    const indptr = range(0, rows + 1);
    const identity = { rows, cols: rows, indptr, indices: indptr.subarray(0, rows), values: p.map(() => 1) };
    const { upper, lower } = minimiseInBox(risk, p, new Float64Array(rows), dual, directions ?? identity, radius);
    // A λ on the edge of its domain leaves the problem flat, where the value is found more exactly than its bound.
    if (cuts && !(upper - lower <= 1e-6 * scale))
      throw new InputError(
        "the inner solve for this risk's conjugate did not settle; scale the columns, or use fewer rows",
      );
    return -upper;
  }
  const form = new Form();
  const losses = form.variable({ side: "loss", size: rows });
  form.require(losses, -radius);
  form.require(radius, losses);
  const program = toProgram(form, risk.epigraph(form, losses, p).minus(losses.sum(dual)));
  const { value, bound } = inWorkspace((workspace) => minimiseProgram(workspace, program, rows, scale));
  return -(bound?.value ?? value);
}
