// The parts of a spec that speak of a table's columns, in terms of the prepared ones.

import type { KernelOnColumns, NormSpec, Spec } from "../catalogue/spec.js";
import { layoutOf, type Preparation, preparedColumns } from "../encoders/preparation.js";
import { encoderOf } from "../encoders/registry.js";
import { describeValue } from "../errors.js";
import { nameKey, nearestName } from "../table/names.js";
import { optionError } from "./fields.js";
import type { NamedKernel } from "./kernel-options.js";

/** A group for each column, or pair of columns, that the prepared ones come from. Each word or index stands alone. */
function groupsOf(preparation: Preparation): number[] {
  const numbers = new Map<string, number>();
  return layoutOf(preparation).flatMap(({ feature, start, width }) => {
    const isWhole = feature.kind !== "text" && feature.kind !== "indexed";
    const inputs = JSON.stringify(
      isWhole &&
        encoderOf(feature)
          .inputs(feature)
          .map(({ column }) => column),
    );
    return Array.from({ length: width }, (_, j) => {
      const key = isWhole ? inputs : String(start + j);
      if (!numbers.has(key)) numbers.set(key, numbers.size);
      return numbers.get(key) as number;
    });
  });
}

function onPreparedColumns({ columns, ...kernel }: NamedKernel, preparation: Preparation): KernelOnColumns[] {
  if (columns === undefined) return [kernel];
  const sources = preparedColumns(preparation).map(({ column }) => column);
  const names = [...new Set(sources)];
  const placesOf = (name: string | number) => {
    if (typeof name !== "string") return [name];
    const found = names.includes(name) ? name : names.find((one) => nameKey(one) === nameKey(name));
    if (found === undefined)
      throw optionError("kernels", `names ${describeValue(name)}, which is not a feature; ${nearestName(name, names)}`);
    return sources.flatMap((source, j) => (source === found ? [j] : []));
  };
  const lists = columns === "each" ? names.map((name) => [name]) : [Array.from<string | number>(columns)];
  return lists.map((list) => ({ ...kernel, columns: list.flatMap(placesOf) }));
}

/** Gives a `grouped` norm without groups those of the table's columns, and kernels the places of the columns that they name. */
export function withColumns(spec: Spec, preparation: Preparation): Spec {
  const { regularizer, kernels } = spec;
  const lacksGroups = (norm?: NormSpec) => norm?.type === "grouped" && norm.groups === undefined;
  const isGrouped = Array.isArray(regularizer) && regularizer.some((term) => lacksGroups(term?.norm));
  if (isGrouped && (kernels || spec.kernel))
    throw optionError("norm", "groups the coefficients of columns, and a kernel model has none; use a plain norm");
  return {
    ...spec,
    ...(isGrouped && {
      regularizer: regularizer.map((term) =>
        lacksGroups(term?.norm) ? { ...term, norm: { ...term.norm, groups: groupsOf(preparation) } } : term,
      ),
    }),
    ...(Array.isArray(kernels) && {
      kernels: kernels.flatMap((kernel) => onPreparedColumns({ ...kernel }, preparation)),
    }),
  };
}
