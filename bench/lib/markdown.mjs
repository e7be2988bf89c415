const line = (cells) => console.log(`| ${cells.join(" | ")} |`);

/** Prints an object as a table row, under a new header if it has a column that the table lacks. Returns the header. */
export function printRow(row, header) {
  const fits = header && Object.keys(row).every((key) => header.includes(key));
  const columns = fits ? header : Object.keys(row);
  if (!fits) {
    if (header) console.log();
    line(columns);
    line(columns.map(() => "---"));
  }
  line(columns.map((key) => row[key] ?? ""));
  return columns;
}

const rounded = (value, digits) => Number(value.toPrecision(digits)).toLocaleString("en-US");

export const duration = (seconds) => (seconds < 1 ? `${rounded(1000 * seconds, 3)} ms` : `${rounded(seconds, 3)} s`);
export const times = (ratio) => `${rounded(ratio, ratio < 1 ? 2 : 3)}×`;
export const shape = ({ rows, cols }) => `${rounded(rows, 9)} × ${rounded(cols, 9)}`;

/** A solve's time, with its status unless that is `optimal`. */
export const outcome = ({ seconds, result: { status } }) =>
  duration(seconds) + (status === "optimal" ? "" : ` (${status})`);

/** The columns that end a race's row. */
export const verdict = (ratio, bar) => ({
  "Peer / ours": times(ratio),
  Bar: bar ? `${bar}× ${ratio >= bar ? "met" : "**missed**"}` : "none",
});

/** The same for a race against ourselves. */
export const gain = (ratio, bar) => ({ Gain: times(ratio), Bar: verdict(ratio, bar).Bar });
