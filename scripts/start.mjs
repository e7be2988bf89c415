// `npm start`: trains on the bundled data, then evaluates and scores rows that the model has not seen.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const FOLDER = ".cache/start";
const HELD_OUT_EVERY = 5;

function risksvm(...args) {
  console.log(`\n$ npx risksvm ${args.join(" ")}`);
  return execFileSync(process.execPath, ["bin/risksvm.cjs", ...args], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", 2],
  });
}

const [header, ...rows] = readFileSync("data/wdbc.csv", "utf8").trim().split(/\r?\n/);
const [train, test, model, scored] = ["train.csv", "test.csv", "model.json", "scored.csv"].map(
  (name) => `${FOLDER}/${name}`,
);
mkdirSync(FOLDER, { recursive: true });
writeFileSync(train, [header, ...rows.filter((_, i) => i % HELD_OUT_EVERY > 0), ""].join("\n"));
writeFileSync(test, [header, ...rows.filter((_, i) => i % HELD_OUT_EVERY === 0), ""].join("\n"));

console.log(`Data: Breast Cancer Wisconsin (Diagnostic), by William Wolberg, W. Nick Street and Olvi Mangasarian
(UCI Machine Learning Repository, CC BY 4.0). The label is 1 for malignant. One row in ${HELD_OUT_EVERY} is held out.`);
process.stdout.write(risksvm("train", train, "--out", model));
process.stdout.write(risksvm("evaluate", model, test));
const output = risksvm("predict", model, test, "--keep", "label");
writeFileSync(scored, output);
console.log(`${output.split("\n").slice(0, 6).join("\n")}\n... and the rest in ${scored}`);
console.log("\nNow with your own table: npx risksvm train FILE.csv --label COLUMN");
