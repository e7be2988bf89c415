// Papa Parse's records, with the line that each starts on.
import Papa from "papaparse";
import { InputError } from "../../errors.js";

export const MAX_CELL_LENGTH = 2 ** 20;

export interface Remainder {
  /** The line after the last whole record. */
  readonly line: number;
  /** The text of a last record whose quote is still open. */
  readonly rest: string;
}

/** How the cells of a line are parted. */
export interface Syntax {
  /** A space stands for any run of spaces and tabs. */
  readonly delimiter: string;
  /** Set for ARFF, which also has comments, escapes by backslash, and spaces before quotes. */
  readonly arffQuote?: string;
}

/** Papa Parse takes one character as the delimiter, and a quote only straight after it. */
function tightened(text: string, { delimiter, arffQuote }: Syntax): string {
  if (arffQuote) return text.replace(/^[ \t]*[%@].*/gm, "").replace(/,[ \t]+(?=['"])/g, ",");
  if (delimiter !== " ") return text;
  return text.replace(/"[^"]*"|[ \t]+/g, (run) => (run[0] === '"' ? run : " ")).replace(/^ | $/gm, "");
}

export const openQuote = (source: string, line: number) =>
  new InputError(
    `${source}, line ${line}: a quote is not closed before the file ends or its row passes the limit of ` +
      `${MAX_CELL_LENGTH} characters; close the quote`,
    { code: "data" },
  );

/**
 * Hands over each record with its line, until `take` returns false. `lines` ends with a line end. Records that are
 * dropped at once cost the collector far less than a list of them all.
 */
export function eachRecord(
  lines: string,
  syntax: Syntax & { readonly source: string },
  firstLine: number,
  take: (cells: string[], line: number) => unknown,
): Remainder {
  const { delimiter, arffQuote, source } = syntax;
  const text = tightened(lines, syntax);
  let [line, start] = [firstLine, 0];
  let rest = "";
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    ...(arffQuote && { quoteChar: arffQuote, escapeChar: "\\" }),
    step({ data, errors, meta }, parser) {
      if (errors[0]?.code === "InvalidQuotes")
        throw new InputError(
          `${source}, line ${line}: text follows a closing quote; ` +
            'close each quote where its cell ends, and write a quote inside a cell as ""',
          { code: "data" },
        );
      if (errors.length > 0) rest = text.slice(start);
      if (rest || start >= text.length) return;
      if (take(data, line) === false) parser.abort();
      for (; start < meta.cursor; line++) start = text.indexOf("\n", start) + 1 || text.length;
    },
  });
  if (rest.length > MAX_CELL_LENGTH) throw openQuote(source, line);
  return { line, rest };
}
