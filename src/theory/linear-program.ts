// A polyhedral problem as a linear program: the solver's own forms, written out element by element.

import type { Affine, Coefficient, Variable } from "../catalogue/form/affine.js";
import type { Objective } from "../catalogue/objective.js";
import type { Spec } from "../catalogue/spec.js";
import { describeValue, InputError } from "../errors.js";
import { isNested } from "../linalg/rows.js";
import { formulate } from "../problem/formulate.js";
import type { Data } from "../solver/types.js";
import { linearProblem } from "./inputs.js";
import { dualOf, type LinearProgram, lpText, type Row, type Terms } from "./lp-text.js";
import { visitRow } from "./rows.js";

const LEGENDS = {
  primal: ["risksvm, primal. The score of a row x is w.x - b.", "z<i> is the loss of row i without the intercept."],
  dual: ["risksvm, dual. lambda<i> is the multiplier of row i.", "Each constraint is named after its primal variable."],
};

/** The text and its parts are held in memory, at about 500 bytes an entry. */
const MOST_ENTRIES = 1e6;
const MOST_ROWS = 1e5;

const at = (coefficient: Coefficient, i: number) => (typeof coefficient === "number" ? coefficient : coefficient[i]);

function checkPolyhedral({ risk, regularizer, noise }: Objective): void {
  const refuse = (place: string, examples: string) => {
    throw new InputError(`spec.${place} is not polyhedral, so there is no linear program; use ${examples}`);
  };
  if (!risk.traits.polyhedral) refuse("risk", "a risk such as hinge or cvar");
  if (!regularizer.polyhedral) refuse("regularizer", "a ball or a penalty, of a norm such as l1 or deltoidal");
  if (noise && !noise.norm.polyhedral) refuse("noise", "a norm such as l1 or linf");
}

function primalOf(data: Data, spec: Spec): LinearProgram {
  const { objective, layout, sample } = linearProblem(data, spec);
  checkPolyhedral(objective);
  const entries = isNested(data.x) ? data.x.length * sample.inputColumns : data.x.values.length;
  if (entries > MOST_ENTRIES || sample.kept.length > MOST_ROWS)
    throw new InputError(
      `a program's text is limited to ${MOST_ROWS} rows and ${MOST_ENTRIES} entries of x; give fewer rows`,
    );
  const {
    program,
    intercepts: [intercept],
  } = formulate({ ...objective, ...layout }, sample.inputColumns);
  if (program.oracles.length > 0)
    throw new InputError("spec.risk holds gini, whose linear program has a variable for each pair of rows; use solve");

  const names = new Map<Variable, string>([...intercept.terms.keys()].map((variable) => [variable, "b"]));
  const nameOf = (variable: Variable, element: number) => {
    if (variable.kind !== "input" && !names.has(variable)) names.set(variable, `v${names.size}`);
    if (!variable.block) return names.get(variable) as string;
    const place = variable.block.indices?.[element] ?? element;
    const [input, index] = variable.block.side === "loss" ? ["z", sample.kept[place]] : ["w", place];
    return variable.kind === "input" ? input + index : `${names.get(variable)}_${index}`;
  };
  /** One element of an expression. In a scalar expression, a block's variable stands for its weighted sum. */
  const termsOf = ({ terms, block }: Affine, element: number): Terms => {
    const merged = new Map<string, number>();
    for (const [variable, coefficient] of terms) {
      const [from, to] = !block && variable.block ? [0, variable.block.size] : [element, element + 1];
      for (let i = from; i < to && variable.kind !== "probe"; i++)
        merged.set(nameOf(variable, i), (merged.get(nameOf(variable, i)) ?? 0) + at(coefficient, i));
    }
    return [...merged].filter(([, coefficient]) => coefficient !== 0);
  };

  const rows: Row[] = Array.from(sample.kept, (row) => {
    const terms: Terms = [[`z${row}`, 1]];
    visitRow(data.x, row, (j, value) => value !== 0 && terms.push([`w${j}`, data.y[row] * value]));
    return { name: `lambda${row}`, terms, constant: 0, exact: true };
  });
  for (const [k, inequality] of program.inequalities.entries())
    for (let i = 0; i < (inequality.block?.size ?? 1); i++)
      rows.push({
        name: `r${k}_${i}`,
        terms: termsOf(inequality, i),
        constant: at(inequality.constant, i),
        exact: false,
      });
  const cost = termsOf(program.cost, 0);
  const free = new Set([...rows.flatMap(({ terms }) => terms), ...cost].map(([name]) => name));
  return { sense: "Minimize", cost, constant: at(program.cost.constant, 0), rows, free: [...free] };
}

/** The problem, or its dual, as text in the LP file format. */
export function linearProgram(data: Data, spec: Spec, side: "primal" | "dual" = "primal"): string {
  if (side !== "primal" && side !== "dual")
    throw new InputError(`side is ${describeValue(side)}; give "primal" or "dual"`);
  const primal = primalOf(data, spec);
  return lpText(side === "primal" ? primal : dualOf(primal), LEGENDS[side]);
}
