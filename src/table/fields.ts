// The cells of a row that is an object.
import { isList } from "../linalg/rows.js";

/** Deeper fields stay whole, as one cell. */
const DEEPEST = 5;

/** A date, a decimal and the like say how they are written. */
const hasFields = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !isList(value) && !("toJSON" in value);

/** Visits each cell with its column's name. A nested field goes by its path, as in address.city. */
export function eachField(row: object, visit: (name: string, value: unknown) => void, path = "", within = [row]): void {
  for (const [key, value] of Object.entries(row))
    if (typeof value === "function" || within.includes(value)) continue;
    else if (hasFields(value) && within.length < DEEPEST) eachField(value, visit, `${path}${key}.`, [...within, value]);
    else visit(path + key, value);
}
