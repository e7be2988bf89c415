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

export const openQuote = (source: string, line: number) =>
  new InputError(
    `${source}, line ${line}: a quote is not closed before the file ends or its row passes the limit of ` +
      `${MAX_CELL_LENGTH} characters; close the quote`,
  );

/**
 * Hands over each record with its line, until `take` returns false. `text` ends with a line end. Records that are
 * dropped at once cost the collector far less than a list of them all.
 */
export function eachRecord(
  text: string,
  { delimiter, source }: { readonly delimiter: string; readonly source: string },
  firstLine: number,
  take: (cells: string[], line: number) => unknown,
): Remainder {
  let [line, start] = [firstLine, 0];
  let rest = "";
  Papa.parse<string[]>(text, {
    delimiter,
    newline: "\n",
    step({ data, errors, meta }, parser) {
      if (errors[0]?.code === "InvalidQuotes")
        throw new InputError(
          `${source}, line ${line}: text follows a closing quote; ` +
            'close each quote where its cell ends, and write a quote inside a cell as ""',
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
