import { groupBy } from "../../table/group-by.js";
import type { Found, Part } from "./passes.js";

const isDrawn = ({ kept, chance }: Found) => kept && chance < 1;

/**
 * A sample that represents all rows, by calibration as in survey sampling. In each group, the rows that were kept by
 * chance are reweighted to the mass that they were drawn from, and moved to its mean. So it has the sample's curvature,
 * and the exact gradient wherever the loss is linear on each group.
 */
export function calibratedSample(found: readonly Found[], groupOf: (part: Found) => number): Part[] {
  const isCertain = (part: Found) => part.kept && !isDrawn(part);
  const groups = groupBy(
    found.filter((part) => !isCertain(part)),
    groupOf,
  );
  return [...found.filter(isCertain), ...[...groups.values()].flatMap(calibrated)];
}

export const calibratedByStratum = (found: readonly Found[]) => calibratedSample(found, ({ stratum }) => stratum);

function calibrated(members: readonly Found[]): readonly Part[] {
  const drawn = members.filter(isDrawn).map((part) => ({ ...part, weight: part.weight / part.chance }));
  if (drawn.length === 0) return members;
  const [all, own] = [merged(members), merged(drawn)];
  return drawn.map(({ stratum, weight, x, place, amount = 0, offset = 0 }) => ({
    stratum,
    weight: (weight * all.weight) / own.weight,
    x: x.map((value, j) => value + all.x[j] - own.x[j]),
    place,
    amount: amount + all.amount - own.amount,
    offset: offset + all.offset - own.offset,
  }));
}

export function merged(parts: readonly Part[]): Required<Omit<Part, "stratum" | "place">> {
  const weight = parts.reduce((total, part) => total + part.weight, 0);
  const mean = (field: "amount" | "offset") =>
    parts.reduce((total, part) => total + (part.weight / weight) * (part[field] ?? 0), 0);
  const x = new Float64Array(parts[0].x.length);
  for (const part of parts)
    for (let j = 0; j < Math.min(x.length, part.x.length); j++) x[j] += (part.weight / weight) * part.x[j];
  return { weight, x, amount: mean("amount"), offset: mean("offset") };
}
