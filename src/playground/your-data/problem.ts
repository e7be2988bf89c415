// A failure, worded for the page: an option goes by the name of its control.
import { InputError, type OptionSpeller } from "../../errors.js";
import { NO_FACTS, READING, ROLES, TRAINING } from "./fields.js";

export interface Problem {
  readonly message: string;
  /** The options that the message names, with any value that it suggests. */
  readonly options: readonly { readonly name: string; readonly value?: string }[];
  readonly column?: string;
  readonly row?: number;
}

const spell: OptionSpeller = (name, value) => {
  if (name in ROLES) return `“${ROLES[name].name}”`;
  const field = READING[name] ?? TRAINING[name];
  if (!field) return `the command's --${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  const choice = field.choices?.(NO_FACTS, {}).find(([key]) => key === String(value));
  return value === undefined ? `“${field.name}”` : `“${field.name}: ${choice?.[1] ?? value}”`;
};

export function problemOf(error: unknown): Problem {
  if (!(error instanceof InputError)) return { message: (error as Error).message, options: [] };
  const options: Problem["options"][number][] = [];
  const message = error.wordedWith((name, value) => {
    options.push({ name, value: value?.toString() });
    return spell(name, value);
  });
  return { message, options, column: error.column, row: error.row };
}
