import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { describe, expect, test, vi } from "vitest";
import { readModel } from "../../src/formats/files.js";
import { fit, solve } from "../../src/index.js";
import { CLI, inProject, pitfall, pitfallPath, risksvm, scratchFolder } from "./support.js";

test("train prints one JSON object, and predict gives the library's scores beside the kept text", async () => {
  const folder = scratchFolder();
  const trained = risksvm(folder, ["train", "-", "--json"], readFileSync(pitfallPath("credit-train.csv")));
  const { status, objective, lowerBound, gap, seconds } = JSON.parse(trained.stdout);
  expect([status, lowerBound <= objective, gap <= 1e-6, seconds > 0]).toEqual(["optimal", true, true, true]);
  expect(trained.stderr).toContain('"loan_id" (an id');

  const { stdout, stderr } = risksvm(folder, [
    "predict",
    "model.json",
    pitfallPath("credit-new.csv"),
    "--keep",
    "loan_id",
  ]);
  const [header, ...rows] = stdout
    .trimEnd()
    .split("\n")
    .map((line) => line.split(","));
  const [model, table] = [await readModel(join(folder, "model.json")), await pitfall("credit-new.csv")];
  expect(header).toEqual(["loan_id", "prediction", "score"]);
  expect(rows[0][0]).toBe("07215");
  expect(rows.map((row) => row[1])).toEqual(model.predict(table));
  expect(Float64Array.from(rows, (row) => row[2])).toEqual(model.score(table));
  expect(stderr).toMatch(/^note: .*"boat".*\n$/);
});

test("predict streams a long file in order, and no cell of its output is a formula", () => {
  const folder = scratchFolder();
  risksvm(folder, ["train", "-"], "x,y\n1.5,=A1\n2,=A1\n-1,-1\n");
  const notes = ["1.50", "-2", "=1+1", "@x", "-2+3", '"a,""b"""'];
  const lines = Array.from({ length: 60_000 }, (_, i) => `${i},${notes[i % 6]},${i % 2 ? 9 : -9}`);
  const { stdout } = risksvm(
    folder,
    ["predict", "model.json", "-", "--keep", "n,=note"],
    `n,=note,x\n${lines.join("\n")}`,
  );
  const [header, ...rows] = stdout.trimEnd().split("\n");
  const safe = ["1.50", "-2", "'=1+1", "'@x", "'-2+3", '"a,""b"""'];
  expect(header).toBe("n,'=note,prediction,score");
  expect(rows).toHaveLength(lines.length);
  expect(rows.filter((row, i) => !row.startsWith(`${i},${safe[i % 6]},${i % 2 ? "'=A1" : -1},`))).toEqual([]);
});

test.each([
  [["missing.csv"], "cannot read missing.csv: there is no such file"],
  [[pitfallPath("credit-train.csv"), "--label", "staus"], 'did you mean "status"?'],
  [[pitfallPath("imbalanced.csv"), "--nu", "0.5"], "0.2"],
  [[pitfallPath("centred.csv"), "--spec", '{"risk":{"type":"hing"}}'], "spec.risk.type"],
  [[pitfallPath("centred.csv"), "--out", "nowhere/model.json"], "cannot write nowhere/model.json"],
  [[pitfallPath("centred.csv"), "--time-limit", "0"], "--time-limit is 0"],
  [[pitfallPath("centred.csv"), "--kernel", "rbf", "--gamma", "-1"], "--gamma is -1"],
  [[pitfallPath("credit-train.csv"), "--class-weights", "bad=2"], '--class-weights names "bad"'],
  [[pitfallPath("credit-train.csv"), "--shift", "0.05", "--means", "default:income=1..2"], "bounds of --means"],
  [["model.json", "--out", "./model.json"], "would overwrite"],
])("a failure is one line, and leaves the old model: %j", (args, message) => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "model.json"), "old");
  const { status, stdout, stderr } = risksvm(folder, ["train", ...args]);
  expect([status, stdout]).toEqual([1, ""]);
  expect(stderr).toMatch(/^error: .*\n$/);
  expect(stderr).toContain(message);
  expect(readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"))).toEqual(["old"]);
});

test.skipIf(process.platform === "win32")("a pipe given as --out is written to, not replaced", async () => {
  const pipe = join(scratchFolder(), "pipe");
  execFileSync("mkfifo", [pipe]);
  spawn(process.execPath, [CLI, "train", pitfallPath("centred.csv"), "--out", pipe]);
  expect(JSON.parse(await readFile(pipe, "utf8")).format).toBe("risksvm-model");
  expect(statSync(pipe).isFIFO()).toBe(true);
});

test("P2: Ctrl-C ends a run and leaves no file", async () => {
  const folder = scratchFolder();
  const child = spawn(process.execPath, [CLI, "train", "-"], { cwd: folder });
  // More than a pipe holds, so the write ends only once the command is at work.
  await new Promise((written) => child.stdin.write(`x,y\n${"1,0\n2,1\n".repeat(200_000)}`, written));
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
  expect(readdirSync(folder)).toEqual([]);
});

test("every subcommand has help with an example", () => {
  const names = [
    ...risksvm(".", ["--help"])
      .stdout.split("Commands:")[1]
      .matchAll(/^ {2}(?!help|risksvm)(\w+)/gm),
  ];
  expect(names.length).toBeGreaterThan(2);
  for (const [, name] of names)
    expect(risksvm(".", [name, "--help"]).stdout).toMatch(new RegExp(`Examples:\\n.*risksvm ${name}`));
});

test("predict --out saves what it would print, and after an error keeps the old file", () => {
  const folder = scratchFolder();
  risksvm(folder, ["train", "-"], "x,y\n1.5,a\n2,a\n-1,b\n");
  const predict = (rows, ...flags) => risksvm(folder, ["predict", "model.json", "-", ...flags], rows);
  expect(predict("x\n3\n-3\n", "--out", "scored.csv").stdout).toBe("");
  expect(predict(`x\n${"3\n".repeat(300_000)}three\n`, "--out", "scored.csv").status).toBe(1);
  expect(readFileSync(join(folder, "scored.csv"), "utf8")).toBe(predict("x\n3\n-3\n").stdout);
});

describe.skipIf(process.platform === "win32")("writing", () => {
  const loans = pitfallPath("credit-train.csv");
  const contents = (folder) => readdirSync(folder).map((name) => readFileSync(join(folder, name), "utf8"));
  function trained() {
    const folder = scratchFolder();
    risksvm(folder, ["train", loans]);
    return join(folder, "model.json");
  }

  test.each([
    'train "$DATA" --out old',
    'predict "$MODEL" "$DATA" --out old',
    'export "$MODEL" --format js --out old',
    'predict "$MODEL" "$DATA" > "$MODEL.csv"',
    'explain "$MODEL" --json > "$MODEL.txt"',
  ])("running out of room is a failure, and leaves the old file: %s", (command) => {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, "old"), "old");
    const env = { NODE: process.execPath, CLI, DATA: loans, MODEL: trained() };
    const script = `ulimit -f 1; exec "$NODE" "$CLI" ${command}`;
    const { status, stderr } = spawnSync("/bin/sh", ["-c", script], { cwd, env, encoding: "utf8" });
    expect(contents(cwd)).toEqual(["old"]);
    expect([status, stderr]).toEqual([1, expect.stringMatching(/^error: cannot write (old|the output): .*\n$/)]);
  });

  test("predict --out writes as it reads, and Ctrl-C leaves only the old file", async () => {
    const cwd = scratchFolder();
    writeFileSync(join(cwd, "old"), "old");
    const child = spawn(process.execPath, [CLI, "predict", trained(), "-", "--out", "old"], { cwd });
    const [header, row] = readFileSync(loans, "utf8").split("\n");
    await new Promise((written) => child.stdin.write(`${header}\n${`${row}\n`.repeat(40_000)}`, written));
    await vi.waitFor(() => expect(contents(cwd).join()).toContain("prediction,score"), 20_000);
    child.kill("SIGINT");
    expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
    expect(contents(cwd)).toEqual(["old"]);
  });

  test("a file that is replaced keeps its permissions and the links to it", () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "private.json"), "old", { mode: 0o600 });
    symlinkSync("private.json", join(folder, "model.json"));
    risksvm(folder, ["train", loans]);
    expect(statSync(join(folder, "private.json")).mode & 0o777).toBe(0o600);
    expect(readFileSync(join(folder, "private.json"), "utf8")).toBe(
      risksvm(folder, ["train", loans, "--out", "-"]).stdout,
    );
  });
});

test("predict ends quietly when its reader has had enough", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "rows.csv"), `x,y\n${"1,0\n2,1\n".repeat(50_000)}`);
  risksvm(folder, ["train", "rows.csv"]);
  const child = spawn(process.execPath, [CLI, "predict", "model.json", "rows.csv"], { cwd: folder });
  child.stdout.once("data", () => child.stdout.destroy());
  expect(await Promise.all([text(child.stderr), once(child, "exit")])).toEqual(["", [0, null]]);
});

test.each(["x,y\n1.5,+1\n2,+1\n-1,-1\n", "+1 1:1.5\n+1 1:2\n-1 1:-1\n"])("the label +1 keeps its sign: %j", (rows) => {
  const folder = scratchFolder();
  expect(risksvm(folder, ["train", "-"], rows).stdout).toContain("+1 (2 rows) is positive");
  const label = rows.startsWith("x") ? "y" : "label";
  expect(risksvm(folder, ["predict", "model.json", "-", "--keep", label], rows).stdout).toContain("\n+1,+1,");
  for (const command of ["predict", "explain"])
    expect(risksvm(folder, [command, "model.json", "-"], rows).stdout.match(/^[^,]+/gm)).toEqual([
      "prediction",
      "+1",
      "+1",
      "-1",
    ]);
});

test("predict, which has a bundle of its own, reads every format and scores with a kernel", () => {
  const folder = scratchFolder();
  const file = (ending) => inProject(`test/fixtures/files/loans.${ending}`);
  risksvm(folder, ["train", file("csv"), "--kernel", "rbf"]);
  const [expected, ...others] = ["csv", "parquet", "xlsx"].map(
    (ending) => risksvm(folder, ["predict", "model.json", file(ending)]).stdout,
  );
  expect(expected).toMatch(/^prediction,score\n(\w+,[-.\de]+\n){12}$/);
  expect(others).toEqual([expected, expected]);
});

test("the account names a norm other than l2", () => {
  const { stdout } = risksvm(scratchFolder(), ["train", pitfallPath("credit-train.csv"), "--norm", "cvar:0.8"]);
  expect(stdout).toContain("squared-svm, norm cvar:0.8, C = 1");
});

test("JSON Lines give kept cells exactly, beside what predictOne says", async () => {
  const folder = scratchFolder();
  const rows = Array.from({ length: 12 }, (_, i) => ({
    phone: `+44 20 ${i}`,
    x: Math.sin(i),
    y: i % 3 ? "no" : "yes",
  }));
  const model = await fit(rows, { preset: "logistic" });
  writeFileSync(join(folder, "model.json"), JSON.stringify(model));
  const lines = rows.map(({ phone, x }) => `${phone},${x}\n`).join("");
  risksvm(folder, ["predict", "model.json", "-", "--keep", "phone", "--out", "out.jsonl"], `phone,x\n${lines}`);
  const written = readFileSync(join(folder, "out.jsonl"), "utf8").trimEnd().split("\n").map(JSON.parse);
  const said = rows.map((row) => model.predictOne(row));
  expect(written).toEqual(
    said.map(({ label, ...others }, i) => ({ phone: rows[i].phone, prediction: label, ...others })),
  );
  expect(said.map(({ label, score, probabilities }) => [label, score, probabilities.yes])).toEqual(
    rows.map((row) => [model.predict([row])[0], model.score([row])[0], model.probability([row])[0]]),
  );
});

test("solve prints the library's whole result for a table of numbers, and names a cell that is none", () => {
  const folder = scratchFolder();
  const spec = { risk: { type: "hinge", t: 1 }, regularizer: [{ type: "squared", norm: { type: "l2" }, weight: 1 }] };
  const args = ["solve", "-", "--spec", JSON.stringify(spec), "--label", "y", "--weights", "n"];
  const printed = JSON.parse(risksvm(folder, args, "y,a,n,b\n1,2,1,1\n1,0,3,2\n-1,-1,1,0\n").stdout);
  const { objective, w, b, dual } = solve(
    {
      x: [
        [2, 1],
        [0, 2],
        [-1, 0],
      ],
      y: [1, 1, -1],
      weights: [1, 3, 1],
    },
    spec,
  );
  expect(printed).toMatchObject({ status: "optimal", objective, w: [...w], b, dual: [...dual], columns: ["a", "b"] });
  expect(risksvm(folder, args, "y,a,n\n1,2,1\n-1,,1\n").stderr).toMatch(/line 3, column "a".*missing/);
});

test("the bundles that start from bytecode read any script, and load Parquet and kernels on first use", () => {
  const folder = scratchFolder();
  const lines = Array.from({ length: 40 }, (_, i) => `${i % 7} zł,${2000 + (i % 9)}年1月2日,${+(i % 7 > 3)}`);
  writeFileSync(join(folder, "rows.csv"), ["price,day,y", ...lines].join("\n"));
  const { stdout } = risksvm(folder, ["train", "rows.csv", "--kernel", "rbf"]);
  expect(stdout).toMatch(/Numbers +"price".*Dates +"day"/s);
  expect(risksvm(folder, ["predict", "model.json", "rows.csv"]).stdout).toMatch(/^prediction,score\n0,/);
  writeFileSync(join(folder, "cut.parquet"), "PAR1\0\0\0\0\0\0\0\0\0");
  expect(risksvm(folder, ["predict", "model.json", "cut.parquet"]).stderr).toContain("parquet file invalid");
});
