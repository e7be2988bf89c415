import { execFileSync } from "node:child_process";
import { fileURLToPath } from "node:url";
import { scratch } from "../lib/commands.mjs";
import { duration, shape } from "../lib/markdown.mjs";

const SCRIPT = fileURLToPath(new URL("../lib/engine-fit.mjs", import.meta.url));
const FITS = { hinge: { preset: "c-svm" }, cvar: { preset: "nu-svm", nu: 0.55 }, logistic: { preset: "logistic" } };

export default {
  name: "engine",
  cores: 2,
  about:
    "Parquet files trained through DuckDB to a gap of 1e-6. BENCH_ROWS lists the sizes; 1e8 needs 8 GB of disk in " +
    ".cache/bench, and must take at most 12 scans and 4 GB, and fetch under 1% of the rows.",
  async *run(bench) {
    const { parquetTable, FEATURES } = await import("../lib/parquet-table.mjs");
    for (const rows of (process.env.BENCH_ROWS ?? "1e6,1e7").split(",").map(Number)) {
      const table = await parquetTable(scratch(`engine-${rows}`), rows);
      for (const [risk, options] of Object.entries(FITS).filter(([name]) => bench.wants(name))) {
        const run = JSON.parse(execFileSync(process.execPath, [SCRIPT, JSON.stringify({ table, options })]));
        yield {
          Size: shape({ rows, cols: FEATURES.length }),
          Risk: risk,
          Scans: run.scans,
          "Rows fetched": `${run.rowsFetched.toLocaleString("en")} (${((100 * run.rowsFetched) / rows).toPrecision(2)}%)`,
          Memory: `${(run.bytes / 1e9).toFixed(2)} GB`,
          Gap: run.gap.toExponential(1),
          Time: duration(bench.cpu ? run.cpu : run.wall),
        };
      }
    }
  },
};
