import type { Affine, Coefficient } from "../catalogue/form/affine.js";
import { dot, plusScaled, scaled } from "../linalg/arrays.js";

/** An equation counts as independent if this share of its length lies outside the span of the others. */
const INDEPENDENCE = 1e-6;

/** The coefficients of a scalar row that holds only w. */
function onWeights({ block, terms }: Affine): Coefficient | undefined {
  const [[variable, coefficient] = []] = terms;
  const isPlain = !block && terms.size === 1 && variable?.kind === "input" && variable.block.side === "weight";
  return isPlain ? coefficient : undefined;
}

/**
 * Finds the equations in w that are written as two opposite inequalities. Such a pair has no interior, so its two
 * multipliers would grow until their difference is lost. A pair that depends on earlier ones is left as it is, since
 * it may contradict them, and the proof of that needs its multipliers.
 */
export function withEquations(rows: readonly Affine[]): { inequalities: Affine[]; equations: Affine[] } {
  const candidates = rows.flatMap((row) => {
    const coefficients = onWeights(row);
    return typeof coefficients === "object" ? [{ row, coefficients }] : [];
  });
  const [equations, merged] = [[] as Affine[], new Set<Affine>()];
  const basis: Float64Array[] = [];
  for (const { row, coefficients } of candidates) {
    const opposite = candidates.find(
      (other) => other.row.constant === -row.constant && other.coefficients.every((own, j) => own === -coefficients[j]),
    );
    if (!opposite) continue;
    const rest = basis.reduce((left, unit) => plusScaled(left, -dot(left, unit), unit), coefficients);
    const length = Math.sqrt(dot(rest, rest));
    if (!(length > INDEPENDENCE * Math.sqrt(dot(coefficients, coefficients)))) continue;
    basis.push(scaled(rest, 1 / length));
    equations.push(row);
    merged.add(row).add(opposite.row);
  }
  return { inequalities: rows.filter((row) => !merged.has(row)), equations };
}
