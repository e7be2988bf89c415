// New rows that differ from the training rows: respelt, odd or broken.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { evaluate, fit } from "../../src/index.js";
import { expectNear, risksvm, scratchFolder } from "../tables/support.js";
import { changed, draws, times } from "./support.js";

const { normal, random, pick, label } = draws(4);

describe("respelt cells", () => {
  const rowsWith = (values) =>
    times(120, (i) => ({ x: normal(), v: values[i % values.length], y: label(2 * (i % values.length) - 1) }));

  test.each([
    { from: ["False", "True"], to: [0, 1] },
    { from: ["no", "yes"], to: ["N", "Y"] },
    { from: [false, true, null], to: ["0.0", "1.0", null] },
    { from: [0, 1], to: ["FALSE", "TRUE"] },
    { from: [0, 1], to: ["no", "yes"] },
    { from: ["01", "02", "10"], to: [1, 2, 10] },
    { from: [1, 2, "none of them"], to: ["001", "2.0", " None of them"] },
  ])("$from and $to score alike", async ({ from, to }) => {
    const rows = rowsWith(from);
    const model = await fit(rows);
    const respelt = changed(rows, "v", (cell) => to[from.indexOf(cell)]);
    expect(model.score(respelt)).toEqual(model.score(rows));
    expect(model.flags(respelt).flat()).toEqual([]);
  });

  test("mixed spellings of yes and no are two levels", async () => {
    const model = await fit(rowsWith(["no", "yes", "no", "yes", 0, "TRUE", "N", 1]));
    expect(model.data.preparation.features[1].levels).toEqual(["no", "yes"]);
  });

  test.each([
    { from: ["F", "M"], cell: "false" },
    { from: ["N", "S", "Y"], cell: "yes" },
    { from: ["01", "1", "02", "a"], cell: "2" },
  ])("$cell is not among $from", async ({ from, cell }) => {
    const model = await fit(rowsWith(from));
    expect(model.flags([{ x: 0, v: cell }])).toEqual([[{ column: "v", reason: "unseen" }]]);
  });
});

const rows = times(400, () => {
  const [income, home] = [Math.exp(5 + 0.5 * normal()), pick(["own", "own", "own", "rent", "other"])];
  const extra = random() < 0.5 ? normal() : null;
  return { income, home, extra, y: label(2 * Math.log(income) - 11 + (home === "own" ? 2 : 0) + (extra ?? 0)) };
});
const model = await fit(rows);

describe("an odd row", () => {
  test.each([{}, { kernel: "linear" }])("an unseen level counts as the average one: %j", async (options) => {
    const own = await fit(rows, options);
    const all = own.score(
      changed(
        changed(rows, "income", () => 100),
        "extra",
        () => 0,
      ),
    );
    const [unseen] = own.score([{ income: 100, home: "boat", extra: 0 }]);
    expectNear(unseen, all.reduce((a, b) => a + b) / all.length, 1e-9);
  });

  test("is flagged, and an unseen level is no reason", () => {
    const odd = [rows[0], { income: 1e6, home: "boat" }, { income: null, home: "own" }];
    const notices = [];
    const [usual, strange, empty] = model.explain(odd, { onNotice: (notice) => notices.push(notice) });
    expect(usual.flags).toBeUndefined();
    expect(strange.flags).toEqual([
      { column: "income", reason: "out of range" },
      { column: "home", reason: "unseen" },
    ]);
    expect(empty.flags).toEqual([{ column: "income", reason: "missing" }]);
    expect(strange.contributions.map(({ column }) => column)).not.toContain("home");
    expect(notices).toContain('the table, row 1 (counted from 0): column "home" has "boat", unseen in training');
  });

  test.each([{ income: 90, home: "own" }, { extra: 1, y: "no" }, {}])("%j scores alone as it does in a batch", (row) =>
    expect(model.score([row])[0]).toBe(model.score([row, { ...rows[0], extra: 1 }])[0]),
  );

  test("a misspelt key, or the keys of another table, are refused", () => {
    expect(() => model.score([{ incme: 90, home: "own" }])).toThrow('did you mean "incme"');
    expect(() => model.score([{ colour: "red" }])).toThrow("has no column");
  });
});

describe("a broken batch", () => {
  test.each([
    ["income", () => null, "is empty in 400 of 400 rows"],
    ["home", () => "", "is empty in 400 of 400 rows"],
    ["home", (cell) => `${cell}er`, "unseen in training in 400 of 400 rows"],
    ["income", (cell) => 1000 * cell, "far larger"],
    ["income", (cell) => cell / 1000, "far smaller"],
  ])("is refused: %s, case %#", (column, change, cause) => {
    const broken = changed(rows, column, change);
    const fault = expect.objectContaining({ code: "drift", column, message: expect.stringContaining(cause) });
    expect(() => model.predict(broken)).toThrow(fault);
    expect(() => evaluate(model, broken)).toThrow(fault);
    expect(model.predict(broken, { allowDrift: true })).toHaveLength(400);
    expect(model.predict(broken.slice(0, 19))).toHaveLength(19);
  });

  test.each([
    ["extra", () => null],
    ["income", (cell) => 3 * cell],
    ["home", (cell, i) => (i % 3 ? cell : "boat")],
  ])("one that has only moved is scored: %s", (column, change) =>
    expect(model.predict(changed(rows, column, change))).toHaveLength(400),
  );

  test("the command prints nothing, and names the flag that goes on", () => {
    const folder = scratchFolder();
    writeFileSync(join(folder, "model.json"), JSON.stringify(model));
    const input = `income,home,extra\n${times(30, (i) => `${i ? "" : 100},own,`).join("\n")}`;
    const refused = risksvm(folder, ["predict", "model.json", "-"], input);
    expect(refused).toMatchObject({ status: 1, stdout: "", stderr: expect.stringContaining("--allow-drift") });
    const lines = risksvm(folder, ["predict", "model.json", "-", "--allow-drift", "--flags"], input).stdout.split("\n");
    expect(lines.slice(0, 3).map((line) => line.split(",").at(-1))).toEqual(["flags", "", "income: missing"]);
  });
});
