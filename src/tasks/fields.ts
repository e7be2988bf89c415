// The schemas that several sets of options share. Each message completes "must be".
import * as v from "valibot";

export const columnName = v.string("a column's name");
export const label = v.union([v.string(), v.number(), v.boolean()], "a label");
