// A failure, worded for the page: an option goes by the name of its control.
import { InputError, type OptionSpeller } from "../../errors.js";
import { fieldFor, NO_FACTS, ROLES, SCORING, TRAINING } from "./fields.js";

export interface Problem {
  readonly message: string;
  /** The options that the message names. */
  readonly options: readonly string[];
  readonly column?: string;
  readonly row?: number;
}

const FIELDS = { ...SCORING, ...TRAINING };

export const controlFor: OptionSpeller = (name, value) => {
  if (name in ROLES) return `“${ROLES[name].name}”`;
  const field = FIELDS[fieldFor(FIELDS, name) ?? ""];
  if (!field) return `the command's --${name.replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`)}`;
  const choice = field.choices?.(NO_FACTS, {}).find(([key]) => key === String(value));
  return value === undefined || field.range || field.sets
    ? `“${field.name}”`
    : `“${field.name}: ${choice?.[1] ?? value}”`;
};

export function problemOf(error: unknown): Problem {
  if (!(error instanceof InputError)) return { message: (error as Error).message, options: [] };
  const { options, column, row } = error;
  return { message: error.wordedWith(controlFor), options, column, row };
}
