// The cells of a row that is an object.
import { isList } from "../linalg/rows.js";

/** Deeper fields stay whole, as one cell. */
const DEEPEST = 5;
/** The cell of an object that is not looked into. */
export const NESTED = "[object]";

/** A date, a decimal and the like say how they are written. */
const hasFields = (value: unknown): value is object =>
  typeof value === "object" && value !== null && !isList(value) && !("toJSON" in value);

/** Whether the fields inside the one at this path are wanted. */
export type Opens = (path: string) => boolean;

/** Visits each cell with its column's name. A nested field goes by its path, as in address.city. */
export function eachField(row: object, visit: (name: string, value: unknown) => void, opens?: Opens): void {
  const walk = (object: object, path: string, within: readonly object[]) => {
    for (const [key, value] of Object.entries(object)) {
      if (typeof value === "function" || within.includes(value)) continue;
      if (!hasFields(value) || within.length === DEEPEST) visit(path + key, value);
      else if (opens?.(path + key) === false) visit(path + key, NESTED);
      else walk(value, `${path}${key}.`, [...within, value]);
    }
  };
  walk(row, "", [row]);
}
