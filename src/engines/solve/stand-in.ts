import type { Found, Part } from "./passes.js";

const isDrawn = ({ kept, chance }: Found) => kept && chance < 1;

/**
 * A stand-in for all rows, made of the kept ones. In each family, those that were kept by chance are reweighted to the mass
 * that they were drawn from, and moved to its mean. So the stand-in has the sample's curvature, and the exact gradient
 * wherever the loss is linear on each family.
 */
export function standIn(found: readonly Found[], familyOf: (part: Found) => number): Part[] {
  const certain: Part[] = [];
  const families = new Map<number, Found[]>();
  for (const part of found) {
    const family = familyOf(part);
    if (part.kept && !isDrawn(part)) certain.push(part);
    else if (families.has(family)) families.get(family)?.push(part);
    else families.set(family, [part]);
  }
  return certain.concat([...families.values()].flatMap(calibrated));
}

/** One family for each stratum. */
export const standInOf = (found: readonly Found[]) => standIn(found, ({ stratum }) => stratum);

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
