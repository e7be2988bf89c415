// `npm start`: takes two tables from a file to a tuned model, and judges each on rows that it has not seen.
import { spawnSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { resolve } from "node:path";
import { subscribers } from "./subscribers.mjs";

const FOLDER = ".cache/start";
const HELD_OUT_EVERY = 5;
/** `monitor` exits with this when it finds drift. */
const DRIFT = 2;

/** Shows a command, and the first lines that it prints. */
function risksvm(command, lines = Infinity) {
  console.log(`\n$ risksvm ${command}`);
  const options = { cwd: FOLDER, encoding: "utf8", stdio: ["ignore", "pipe", 2] };
  const { status, stdout } = spawnSync(process.execPath, [resolve("bin/risksvm.cjs"), ...command.split(" ")], options);
  if (status !== 0 && status !== DRIFT) process.exit(1);
  if (stdout) console.log(stdout.trimEnd().split("\n").slice(0, lines).join("\n"));
}

const [header, ...tumours] = readFileSync("data/wdbc.csv", "utf8").trim().split(/\r?\n/);
const part = (held) => [header, ...tumours.filter((_, i) => (i % HELD_OUT_EVERY === 0) === held), ""].join("\n");
const files = {
  "wdbc-train.csv": part(false),
  "wdbc-test.csv": part(true),
  "subscribers.csv": subscribers(6000, { seed: 1 }),
  "held-out.csv": subscribers(2000, { seed: 2 }),
  "next-month.csv": subscribers(1000, { seed: 3, priceRise: 1.3 }),
};
mkdirSync(FOLDER, { recursive: true });
for (const [name, text] of Object.entries(files)) writeFileSync(`${FOLDER}/${name}`, text);

console.log(`The commands below run in ${FOLDER}.

A real table: Breast Cancer Wisconsin (Diagnostic), by William Wolberg, W. Nick Street and Olvi Mangasarian (UCI Machine
Learning Repository, CC BY 4.0). The label is 1 for malignant. One row in ${HELD_OUT_EVERY} is held out.`);
risksvm("tune wdbc-train.csv --out wdbc.json");
risksvm("evaluate wdbc.json wdbc-test.csv", 5);

console.log("\nA synthetic table, whose effects bend: which subscribers will leave? A miss costs three false alarms.");
risksvm("tune subscribers.csv --cost-missed 3 --out model.json");
risksvm("evaluate model.json held-out.csv", 8);
risksvm("predict model.json held-out.csv --keep customer", 4);
risksvm("report model.json held-out.csv --by plan --out report.html");
risksvm("export model.json --format sql --keep customer --out score.sql");

console.log("\nA month later, the prices have risen.");
risksvm("monitor model.json next-month.csv");

console.log(`\nOpen ${FOLDER}/report.html to see the curves, and all else that a reviewer gets.`);
console.log("Now with your own table: npx risksvm tune FILE.csv --label COLUMN");
