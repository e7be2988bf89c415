// The order of a category's levels.
import { describeValue, InputError } from "../../errors.js";
import { levelKey } from "../../table/cells.js";

/** Grades that run from A without a gap, such as A to G or A1 to G5. H, L and M are no such thing. */
function gradeRanks(levels: readonly string[]): number[] | undefined {
  const letters = new Set(levels.map((level) => Number.parseInt(level[0], 36) - 10));
  const areGrades = levels.every((level) => /^[a-z]\d?$/i.test(level)) && Math.max(...letters) < letters.size;
  return areGrades ? levels.map((level) => Number.parseInt(level.padEnd(2, "0"), 36)) : undefined;
}

/** Bands in one unit, such as "< 1 year", "2 years" and "10+ years", or "18-24" and "25-34". */
function bandRanks(levels: readonly string[]): number[] | undefined {
  const parts = levels.map((level) => /^([<>]?)=? ?(\d+(?:\.\d+)?)(?:\+| ?[-–] ?[\d.]+)? ?(\p{L}*?)s?$/u.exec(level));
  if (parts.includes(null) || new Set(parts.map((own) => own?.[3].toLowerCase())).size > 1) return undefined;
  return parts.map((own) => (own?.[1] === "<" ? -Infinity : own?.[1] === ">" ? Infinity : Number(own?.[2])));
}

/** The levels from low to high: as given, or else in an order that nobody doubts. The empty cell is none of them. */
export function orderOf(column: string, levels: readonly string[], given?: readonly string[]): string[] {
  const filled = levels.filter(Boolean);
  const refusal = (why: string) =>
    new InputError(
      (option) =>
        `column ${describeValue(column)} holds categories, and ${why}; list them from low to high in ${option("order")}`,
      { code: "ambiguous", field: "order", column },
    );
  if (given) {
    const keys = new Set(given.map((level) => levelKey(level)));
    const unplaced = filled.find((level) => !keys.has(levelKey(level)));
    if (unplaced !== undefined) throw refusal(`its order lacks ${describeValue(unplaced)}`);
    if (keys.size < given.length || keys.has("")) throw refusal("its order has a level twice, or an empty one");
    return [...given];
  }
  const ranks = gradeRanks(filled) ?? bandRanks(filled);
  if (!ranks || new Set(ranks).size < ranks.length) throw refusal("a sign needs their order");
  return [...ranks.keys()].sort((a, b) => ranks[a] - ranks[b]).map((k) => filled[k]);
}
