// What several sets of options share. Each schema's message completes "must be".
import * as v from "valibot";
import { type ErrorCode, InputError } from "../errors.js";

export const columnName = v.string("a column's name");
export const label = v.union([v.string(), v.number(), v.boolean()], "a label");

/** An error about one option, whose name opens the message. */
export const optionError = (field: string, complaint: string, code: ErrorCode = "invalid") =>
  new InputError((option) => `${option(field)} ${complaint}`, { code, field });
