// How the bundles of `risksvm predict`, `train` and `tune` differ from the others. bin/risksvm.cjs says why.
import { execFileSync } from "node:child_process";
import { rmSync } from "node:fs";
import { basename } from "node:path";

/** Commander loads child_process for a kind of subcommand that we have none of. */
const UNUSED = /^node:child_process$|\/engines\/index\.js$/;

/** Large parts that few runs need. Each is a file of its own. */
const ON_FIRST_USE = {
  score: "./src/solver/score.ts",
  hyparquet: "hyparquet",
  "hyparquet-compressors": "hyparquet-compressors",
};

const withoutUnused = {
  name: "without-unused",
  setup(bundler) {
    bundler.onResolve({ filter: UNUSED }, ({ path }) => ({ path, namespace: "unused" }));
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
    bundler.onResolve({ filter: /\/solver\/score\.js$|^hyparquet/ }, ({ path, kind }) =>
      kind === "dynamic-import" ? { path: `../dist/quick/${basename(path, ".js")}.cjs`, external: true } : undefined,
    );
  },
};

export const quickOptions = {
  entryPoints: { "main-predict": "src/cli/main-predict.ts", "main-fit": "src/cli/main-fit.ts", ...ON_FIRST_USE },
  format: "cjs",
  splitting: false,
  minify: true,
  // A script that is started from its bytecode cannot call import().
  supported: { "dynamic-import": false },
  outExtension: { ".js": ".cjs" },
  plugins: [withoutUnused],
};

/** A usual run of each bundle shows which of its functions to compile ahead. */
export function keepBytecode() {
  const model = "dist/quick/model.json";
  const runs = {
    fit: ["tune", "data/loans.csv", "--folds", "2", "--threads", "1", "--out", model],
    predict: ["predict", model, "data/applicants.csv", "--keep", "loan_id"],
  };
  for (const [BUNDLE, args] of Object.entries(runs))
    execFileSync(process.execPath, ["scripts/keep-bytecode.cjs", ...args], {
      env: { ...process.env, BUNDLE },
      stdio: "pipe",
    });
  rmSync(model);
}
