// `npm start`: tunes models on the bundled data, then judges them on rows that they have not seen.
import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";

const FOLDER = ".cache/start";
const HELD_OUT_EVERY = 5;

/** Shows a command, and the first lines that it prints. */
function risksvm(command, lines = Infinity) {
  console.log(`\n$ npx risksvm ${command}`);
  const options = { encoding: "utf8", stdio: ["ignore", "pipe", 2] };
  const output = execFileSync(process.execPath, ["bin/risksvm.cjs", ...command.split(" ")], options);
  console.log(output.trimEnd().split("\n").slice(0, lines).join("\n"));
}

/** Splits a bundled table, and gives the names of its files. */
function filesOf(name) {
  const [header, ...rows] = readFileSync(`data/${name}.csv`, "utf8").trim().split(/\r?\n/);
  const [train, test, model, report] = ["-train.csv", "-test.csv", ".json", ".html"].map(
    (ending) => `${FOLDER}/${name}${ending}`,
  );
  writeFileSync(train, [header, ...rows.filter((_, i) => i % HELD_OUT_EVERY > 0), ""].join("\n"));
  writeFileSync(test, [header, ...rows.filter((_, i) => i % HELD_OUT_EVERY === 0), ""].join("\n"));
  return { train, test, model, report };
}

mkdirSync(FOLDER, { recursive: true });
const [tumours, houses] = ["wdbc", "houses"].map(filesOf);

console.log(`Two classes: Breast Cancer Wisconsin (Diagnostic), by William Wolberg, W. Nick Street and Olvi Mangasarian
(UCI Machine Learning Repository, CC BY 4.0). The label is 1 for malignant. One row in ${HELD_OUT_EVERY} is held out.`);
risksvm(`tune ${tumours.train} --out ${tumours.model}`);
risksvm(`evaluate ${tumours.model} ${tumours.test}`);
risksvm(`predict ${tumours.model} ${tumours.test} --keep label`, 4);
risksvm(`report ${tumours.model} ${tumours.test} --out ${tumours.report}`);

console.log("\nAn amount: the prices of synthetic house sales, held out in the same way.");
risksvm(`tune ${houses.train} --label price --task regression --out ${houses.model}`);
risksvm(`evaluate ${houses.model} ${houses.test}`);

console.log(`\nOpen ${tumours.report} to see what a reviewer gets.`);
console.log("Now with your own table: npx risksvm tune FILE.csv --label COLUMN");
