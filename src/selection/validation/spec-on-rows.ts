// A user's spec may hold lists with an entry for each row, which must follow the rows into a fold.
import type { Spec } from "../../catalogue/spec.js";
import { gather, range, scaled, sum } from "../../linalg/arrays.js";
import { isList } from "../../linalg/rows.js";
import type { TrainingSet } from "../../tasks/training-set.js";

/** `kept` has 1 for each of `rows` that is trained on, and 0 for one that is left out. */
function restricted(part: unknown, rowCount: number, rows: Int32Array, kept: Float64Array): unknown {
  if (Array.isArray(part)) return part.map((item) => restricted(item, rowCount, rows, kept));
  if (typeof part !== "object" || part === null || isList(part)) return part;
  const isByRow = (list: unknown): list is ArrayLike<number> => isList(list) && list.length === rowCount;
  const onRows = (key: string, value: unknown) => {
    if (key === "probabilities" && Array.isArray(value) && value.every(isByRow))
      return value
        .map((member) => gather(member, rows).map((probability, i) => probability * kept[i]))
        .filter((member) => sum(member) > 0)
        .map((member) => scaled(member, 1 / sum(member)));
    if (key === "scale" && Array.isArray(value) && isByRow(value) && value.every(isByRow))
      return Array.from(rows, (row) => gather(value[row], rows));
    return (key === "scale" || key === "rows") && isByRow(value)
      ? gather(value, rows)
      : restricted(value, rowCount, rows, kept);
  };
  return Object.fromEntries(Object.entries(part).map(([key, value]) => [key, onRows(key, value)]));
}

/** The training set, with the spec of its options restricted to the given rows, or to those that have weight. */
export function withSpecOnRows(set: TrainingSet, rows?: Int32Array): TrainingSet {
  const { spec } = set.options;
  if (!spec || !(spec.constraints || Object.values(spec.risk ?? {}).some((value) => typeof value === "object")))
    return set;
  const used = rows ?? range(0, set.truth.length);
  const kept = Float64Array.from(used, (row) => +(set.weights?.[row] !== 0));
  const { risk, constraints } = spec;
  const byRow = restricted({ risk, ...(constraints && { constraints }) }, set.table.rowCount, used, kept) as Spec;
  return { ...set, options: { ...set.options, spec: { ...spec, ...byRow } } };
}
