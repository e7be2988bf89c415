import * as v from "valibot";
import { describeValue, InputError } from "../errors.js";

/** Checks an object against its schema, whose messages complete "must be". */
export function parseFields<Schema extends v.StrictObjectSchema<v.ObjectEntries, undefined>>(
  schema: Schema,
  input: unknown,
  path: string,
): v.InferOutput<Schema> {
  const { success, output, issues } = v.safeParse(schema, input);
  if (success) return output;
  // A misspelt field shows as one unknown and one missing, and the unknown one says more.
  const issue = issues.find(({ expected }) => expected === "never") ?? issues[0];
  const keys = issue.path?.map(({ key }) => (typeof key === "number" ? `[${key}]` : `.${key}`)) ?? [];
  const place = path + keys.join("");
  const known = keys.length === 1 ? `; the fields here are ${Object.keys(schema.entries).join(", ")}` : "";
  if (issue.expected === "never") throw new InputError(`${place} is not a known field${known}`, { field: place });
  if (issue.type === "strict_object" && issue.expected !== "Object")
    throw new InputError(`${place} is missing${known}`, { field: place });
  const wanted = issue.type === "strict_object" ? "an object" : issue.message;
  throw new InputError(`${place} is ${describeValue(issue.input)}; it must be ${wanted}`, { field: place });
}
