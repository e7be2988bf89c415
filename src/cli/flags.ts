// Parsers for the values of flags, and the flags of every command that reads a table.
import { type Command, InvalidArgumentError, Option } from "commander";
import type { InputError, OptionSpeller } from "../errors.js";
import { type ReadOptions, TABLE_FORMATS } from "../formats/read/options.js";
import { notice } from "./output.js";

export function numberFlag(text: string): number {
  if (text.trim() === "" || !Number.isFinite(Number(text))) throw new InvalidArgumentError("Give a number.");
  return Number(text);
}

/** Names between commas; the flag may also be repeated. A name that holds a comma goes in double quotes. */
export function listFlag(text: string, earlier: readonly string[] = []): string[] {
  const names = [...text.matchAll(/\s*"([^"]*)"\s*|[^,]+/g)].map(([whole, quoted]) => quoted ?? whole.trim());
  return [...earlier, ...names];
}

/** name=value pairs between commas. */
export function pairsFlag(text: string, earlier: Record<string, number> = {}): Record<string, number> {
  const pairs = listFlag(text).map((pair) => {
    const at = pair.lastIndexOf("=");
    if (at < 0) throw new InvalidArgumentError("Give pairs such as name=2, between commas.");
    return [pair.slice(0, at), numberFlag(pair.slice(at + 1))];
  });
  return { ...earlier, ...Object.fromEntries(pairs) };
}

/** The library's options whose flags have other names. */
const FLAG_NAMES: Record<string, string> = { costs: "costMissed", format: "inputFormat" };

/** Spells an option of the library as the command's user writes it. */
export const flagFor: OptionSpeller = (name, value) => {
  const flag = (FLAG_NAMES[name] ?? name).replace(/[A-Z]/g, (letter) => `-${letter.toLowerCase()}`);
  if (typeof value === "boolean" || value === undefined) return `--${value === false ? "no-" : ""}${flag}`;
  return `--${flag} ${/^[\w.,%-]+$/.test(String(value)) ? value : JSON.stringify(value)}`;
};

/** The message of an error. If it opens with its field, such as spec.kernel.gamma, the flag that set it stands there. */
export function inFlags(error: InputError, command: Command): string {
  const [text, { field = "" }] = [error.wordedWith(flagFor), error];
  const path = field.split(".");
  const at = path.findLastIndex((name, k) => k > 0 && command.getOptionValueSource(name) === "cli");
  if (at < 0 || !text.startsWith(field) || (path[0] === "spec" && command.getOptionValue("spec"))) return text;
  return (
    [...path.slice(at + 1).map((part) => `the ${part}`), flagFor(path[at])].join(" of ") + text.slice(field.length)
  );
}

export const withExamples = (command: Command, ...examples: string[]) =>
  command.addHelpText("after", `\nExamples:\n${examples.map((example) => `  ${example}`).join("\n")}`);

export interface ReadFlags
  extends Pick<
    ReadOptions,
    "threads" | "encoding" | "delimiter" | "decimal" | "header" | "sheet" | "dateOrder" | "missing"
  > {
  readonly inputFormat?: ReadOptions["format"];
}

export const addReadFlags = (command: Command) =>
  command
    .optionsGroup("Reading (found out from the file unless given):")
    .addOption(new Option("--input-format <format>", "the kind of file").choices(TABLE_FORMATS))
    .option("--delimiter <character>", "what separates the cells of a CSV file; tab for a tab", (text) =>
      text === "tab" || text === "\\t" ? "\t" : text,
    )
    .addOption(new Option("--decimal <mark>", "the decimal mark").choices([".", ","]))
    .addOption(new Option("--date-order <order>", "for dates such as 01/02/2024").choices(["dmy", "mdy"]))
    .option("--missing <cells>", "further cells that stand for a missing number or date, such as -999", listFlag)
    .option("--header", "the first row names the columns")
    .option("--no-header", "there are no names; the columns are column1, column2 and so on")
    .option("--encoding <name>", "of a text file that is not UTF-8, such as windows-1252")
    .option("--sheet <name>", "the sheet of a workbook (default: the first that is visible)")
    .optionsGroup("Options:");

export const readOptionsFrom = (flags: ReadFlags): ReadOptions => ({
  format: flags.inputFormat,
  threads: flags.threads,
  encoding: flags.encoding,
  delimiter: flags.delimiter,
  decimal: flags.decimal,
  dateOrder: flags.dateOrder,
  missing: flags.missing,
  header: flags.header,
  sheet: flags.sheet,
  onNotice: notice,
  spellOption: flagFor,
});
