// Each feature as an interpolation between the nodes of a grid, with a row's place on that grid in SQL.
import { axisExpression, type FittedAxis } from "../../encoders/axis.js";
import { isCurved, tableOf } from "../../encoders/curve.js";
import type { Expression } from "../../encoders/expression.js";
import { columnExpressions } from "../../encoders/formula.js";
import { layoutOf, type Preparation } from "../../encoders/preparation.js";
import { lookUp, sqlDouble } from "../../formats/sql/syntax.js";
import { nodeBasis } from "../../linalg/binned/rows.js";
import type { Step } from "./passes.js";

export interface Grid {
  /** Its prepared columns, and their values at each node. */
  readonly start: number;
  readonly width: number;
  readonly basis: Float64Array;
  /** From a node to its neighbour across. */
  readonly line: number;
  /** In SQL: the node at or before the row, and the fractions of the way to the next ones. */
  readonly node: string;
  readonly along: string;
  readonly across: string;
}

/** The masses at the nodes around a cell, from the sums of m, m·along, m·across and m·along·across in it. */
export function cornersOf({ basis, width, line }: Grid, node: number, [all, along, across, both]: readonly number[]) {
  const corners = [
    [node, all - along - across + both],
    [node + 1, along - both],
    [node + line, across - both],
    [node + line + 1, both],
  ];
  return corners.filter(([corner, mass]) => mass !== 0 && corner * width < basis.length);
}

/** `steps` give the columns that the grids use. `leastShare` stands in for the share of a node that no row had. */
export function gridsOf(preparation: Preparation, print: (node: Expression) => string, leastShare: number) {
  const positions = new Map<string, string>();
  const leverages: string[] = [];
  const named = (sql: string) => {
    if (!positions.has(sql)) positions.set(sql, `position${positions.size}`);
    return positions.get(sql) as string;
  };
  const placeOn = (axis: FittedAxis) => {
    const position = named(print(axisExpression(axis, [...axis.shares.keys()])));
    return {
      node: `CAST(floor(${position}) AS INTEGER)`,
      fraction: axis.knots.length > 1 ? `(${position} - floor(${position}))` : "0e0",
    };
  };
  const rarity = (shares: readonly number[], node: string) =>
    lookUp(
      shares.map((share) => sqlDouble(1 / (shares.length * Math.max(share, leastShare)))),
      node,
    );

  const grids = layoutOf(preparation).flatMap(({ start, width }, f): Grid[] => {
    const feature = preparation.features[f];
    const flat = { start, width, line: 0, along: "0e0", across: "0e0" };
    if (isCurved(feature)) {
      const [last, first] = feature.axes.map(placeOn).reverse();
      const { shares } = feature.axes.at(-1) as FittedAxis;
      const grid = { ...flat, basis: nodeBasis(tableOf(feature)), node: last.node, along: last.fraction };
      if (first)
        return [
          {
            ...grid,
            line: shares.length,
            node: `${first.node} * ${shares.length} + ${last.node}`,
            across: first.fraction,
          },
        ];
      leverages.push(rarity(shares, last.node));
      return [grid];
    }
    const columns = columnExpressions(feature);
    if (columns.every((column) => column.op === "lookup")) {
      const basis = new Float64Array(columns[0].values.length * width);
      for (const [j, { values }] of columns.entries())
        for (const [node, value] of values.entries()) basis[node * width + j] = value;
      const node = `CAST(${named(print(columns[0].of))} AS INTEGER)`;
      if ("shares" in feature && feature.shares) leverages.push(rarity([0, ...feature.shares], node));
      return [{ ...flat, basis, node }];
    }
    // Any other column is a line from 0 to 1, on which the row lies at its value.
    return columns.map((column, j) => ({
      ...flat,
      start: start + j,
      width: 1,
      basis: Float64Array.of(0, 1),
      node: "0",
      along: named(print(column)),
    }));
  });
  const steps: Step[] = [Object.fromEntries(Array.from(positions, ([sql, name]) => [name, sql]))];
  return { grids, steps, leverages };
}
