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

function calibrated(members: readonly Found[]): readonly Part[] {
  const drawn = members
    .filter(isDrawn)
    .map(({ stratum, weight, chance, x }) => ({ stratum, weight: weight / chance, x }));
  if (drawn.length === 0) return members;
  const [all, own] = [merged(members), merged(drawn)];
  return drawn.map(({ stratum, weight, x }) => ({
    stratum,
    weight: (weight * all.weight) / own.weight,
    x: x.map((value, j) => value + all.x[j] - own.x[j]),
  }));
}

export function merged(parts: readonly Part[]): Omit<Part, "stratum"> {
  const weight = parts.reduce((total, part) => total + part.weight, 0);
  const x = new Float64Array(parts[0].x.length);
  for (const part of parts) for (let j = 0; j < x.length; j++) x[j] += (part.weight / weight) * part.x[j];
  return { weight, x };
}
