import type { OptionSpeller } from "../../errors.js";
import type { DateOrder } from "../../table/dates.js";
import type { DecimalMark } from "../../table/numbers.js";

export const TABLE_FORMATS = ["csv", "libsvm", "jsonl", "json", "parquet", "xlsx"] as const;
export type TableFormat = (typeof TABLE_FORMATS)[number];

/** Everything here is found out from the contents unless it is given. */
export interface ReadOptions {
  /** The file's name, for messages. */
  readonly name?: string;
  readonly format?: TableFormat;
  /** Of a text file; UTF-8 by default, or UTF-16 after its byte-order mark. */
  readonly encoding?: string;
  readonly delimiter?: string;
  readonly decimal?: DecimalMark;
  /** Of day and month, in a date such as 01/02/2024. */
  readonly dateOrder?: DateOrder;
  /** Further cells that stand for a missing number or date, such as "-999". */
  readonly missing?: readonly string[];
  /** Whether a CSV file or sheet has a row of column names. Without one they are column1, column2 and so on. */
  readonly header?: boolean;
  /** The workbook's sheet; the first by default. */
  readonly sheet?: string;
  /** Whether a CSV row of delimiters alone, among other rows, is a row of empty cells. It is in `readBatches`. */
  readonly emptyRows?: boolean;
  /** Columns whose cells are also kept just as the file spells them. */
  readonly verbatim?: readonly string[];
  /** The most threads that parse a large CSV file; all cores by default. */
  readonly threads?: number;
  readonly signal?: AbortSignal;
  readonly onNotice?: (notice: string) => void;
  /** How a notice spells an option; as code does by default. */
  readonly spellOption?: OptionSpeller;
}

export type NamedOptions = ReadOptions & { readonly name: string };
