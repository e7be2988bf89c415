// The header of Weka's ARFF files. Their data is CSV.
import { InputError } from "../../errors.js";
import type { Dialect } from "./csv-dialect.js";

export const isArff = (head: string) => /^(?:[ \t]*(?:%.*)?\n)*[ \t]*@relation\s/i.test(head.slice(0, 2 ** 16));

export function arffDialect(head: string, source: string): Dialect {
  const lines = head.split("\n").map((line) => line.trim());
  const end = lines.findIndex((line) => /^@data\b/i.test(line));
  const names = lines
    .slice(0, Math.max(0, end))
    .flatMap((line) => /^@attribute\s+(?:'([^']*)'|"([^"]*)"|([^\s{]+))/i.exec(line)?.slice(1).join("") || []);
  const data = lines.slice(end + 1).filter((line) => !line.startsWith("%"));
  if (names.length === 0 || new Set(names).size < names.length || data.some((line) => line.startsWith("{")))
    throw new InputError(
      `${source} is not a dense ARFF file; give each @attribute its own name, then @data and whole rows, or use LIBSVM`,
      { code: "data" },
    );
  return {
    names,
    dataLine: end + 2,
    model: { line: end + 1, cells: names },
    rowNames: false,
    delimiter: ",",
    arffQuote: data.some((line) => /(?:^|,)\s*"/.test(line)) ? '"' : "'",
    marks: names.map(() => "."),
    widths: [names.length],
  };
}
