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
    for (const key of Object.keys(object)) {
      const value = (object as Record<string, unknown>)[key];
      const name = path ? path + key : key;
      if (typeof value === "function") continue;
      if (!hasFields(value)) visit(name, value);
      else if (within.includes(value)) continue;
      else if (within.length === DEEPEST) visit(name, value);
      else if (opens?.(name) === false) visit(name, NESTED);
      else walk(value, `${name}.`, [...within, value]);
    }
  };
  walk(row, "", [row]);
}
