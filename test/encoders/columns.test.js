// What a column is taken for, and that none loses its signal.
import { describe, expect, test } from "vitest";
import { limitsOf } from "../../src/encoders/outliers.js";
import { evaluate, fit, parseTable } from "../../src/index.js";
import { trainingSetOf } from "../../src/tasks/training-set.js";
import { changed, draws, times } from "./support.js";

describe("outliers", () => {
  const { normal, label } = draws(1);
  const clean = times(500, () => {
    const z = normal();
    return {
      score: Math.round(600 + 50 * z),
      opened: new Date(864e5 * Math.round(19000 + 200 * z)),
      y: label(2.5 * z),
    };
  });

  test.each([
    ["one slip", "score", (i) => i === 0 && 99999999],
    ["a special code", "score", (i) => i % 31 === 0 && 999999999],
    ["codes on both sides", "score", (i) => [-9999, 99999, 1e12][i % 70]],
    ["a date for never", "opened", (i) => i % 40 === 0 && "9999-12-31"],
  ])("%s sets no scale", async (_, column, outlying) => {
    const ignore = [column === "score" ? "opened" : "score"];
    const spoilt = changed(clean, column, (cell, i) => outlying(i) || cell);
    const [before, after] = [await fit(clean, { ignore }), await fit(spoilt, { ignore })];
    const [{ scale }, { scale: held }] = [before, after].map((model) => model.data.preparation.features[0]);
    expect(held / scale).toBeLessThan(1.25);
    expect(evaluate(after, spoilt).auc).toBeGreaterThan(evaluate(before, clean).auc - 0.04);
  });

  test("a code is learned from", async () => {
    const coded = changed(clean, "score", (cell, i) => (i % 15 === 0 && clean[i].y === "no" ? 999999 : cell));
    expect((await fit(coded, { ignore: ["opened"] })).predict([{ score: 999999 }, { score: 700 }])).toEqual([
      "no",
      "yes",
    ]);
  });

  test("scale: none leaves them as they are", async () => {
    const spoilt = changed(clean, "score", (cell, i) => (i ? cell : 99999));
    expect(trainingSetOf(spoilt, { scale: "none" }).plans[0].limits).toBeUndefined();
  });

  test.each([
    ["incomes", ({ normal }) => Math.exp(10 + normal())],
    ["claims", ({ normal }) => Math.exp(1.5 * normal())],
    [
      "capital gains",
      ({ normal, random }) => (random() < 0.92 ? 0 : random() < 0.06 ? 99999 : Math.exp(8.5 + 0.8 * normal())),
    ],
    ["a rare flag", ({ random }) => +(random() < 0.01)],
    ["a rare amount", ({ random }) => (random() < 0.99 ? 0 : random() < 0.1 ? 1 : 5000 * random())],
    ["two populations", ({ normal, random }) => (random() < 0.3 ? 1e6 : 0) + normal()],
  ])("ordinary skew is left alone: %s", (_, draw) => {
    for (let seed = 1; seed <= 20; seed++) {
      const source = draws(seed);
      expect(limitsOf(Float64Array.from(times(1000, () => draw(source))))).toBeUndefined();
    }
  });
});

test.each([1, 0, 250])("a column of %i or empty keeps its signal", async (value) => {
  const { random, normal, label } = draws(2);
  const rows = times(300, () => {
    const ticked = random() < 0.3;
    return { x: normal(), tick: ticked ? value : null, y: label(ticked ? 3 : -2) };
  });
  const asLevels = evaluate(await fit(rows, { categorical: ["tick"] }), rows).auc;
  expect(asLevels).toBeGreaterThan(0.8);
  expect(evaluate(await fit(rows), rows).auc).toBeCloseTo(asLevels, 2);
});

describe("ids", () => {
  const { random, normal } = draws(3);
  const sorted = (count, draw) => times(count, () => Math.round(draw())).sort((a, b) => a - b);
  const walk = (step) => times(300, step).map((_, i, steps) => steps.slice(0, i + 1).reduce((a, b) => a + b, 1000));
  const people = (name) => times(600, () => name(Math.floor(400 * random())));
  const isId = (name, cells) => {
    const { ignored } = trainingSetOf({ [name]: cells, z: cells.map(random), y: cells.map((_, i) => i % 2) });
    return ignored.some(({ reason }) => reason.startsWith("an id"));
  };

  test.each([
    ["row numbers", "v", times(300, (i) => i)],
    ["row numbers from the end", "v", times(300, (i) => 900 - i)],
    ["row numbers that start again", "v", times(900, (i) => (i < 300 ? i : i - 300))],
    ["a counter with gaps", "v", walk(() => 1 + Math.floor(8 * random()))],
    ["a counter that repeats", "v", times(300, (i) => 5000 + 7 * (i >> 1))],
    ["an uneven counter, named as one", "CustomerNo", walk(() => Math.floor(Math.exp(2 * normal())))],
    ["a key with many rows each", "customer_id", times(600, (i) => Math.floor(i / 20) ** 2)],
    ["shuffled keys", "LoanID", times(200, (i) => (i * 7717) % 10007)],
    ["shuffled keys with a few repeats", "ID", times(200, (i) => ((i % 190) * 7717) % 10007)],
    ["shuffled keys with two rows each", "user_id", times(200, (i) => ((i % 100) * 7717) % 10007)],
    ["shuffled keys with a few empty cells", "id", times(200, (i) => (i % 50 ? (i * 7717) % 10007 : null))],
    ["padded keys", "account", times(200, (i) => String((i * 7717) % 10007).padStart(6, "0"))],
    ["e-mail addresses", "v", people((k) => `person${k}@example.com`)],
    ["a few e-mail addresses", "v", times(60, (i) => `person${i % 25}@example.com`)],
    ["user names", "v", people((k) => `user_${k.toString(36)}x`)],
  ])("%s are left out", (_, name, cells) => expect(isId(name, cells)).toBe(true));

  test.each([
    ["distinct amounts", "v", times(200, (i) => (i * 7717) % 10007)],
    ["ranks", "v", times(200, (i) => (i * 77) % 200)],
    ["sorted incomes", "v", sorted(300, () => Math.exp(10 + normal()))],
    ["sorted even amounts", "v", sorted(300, () => 1e5 * random())],
    ["sorted ages", "v", sorted(120, () => 18 + 60 * random())],
    ["sorted scores", "v", sorted(5000, () => 300 + 550 * random())],
    ["sorted grades", "education_num", sorted(600, () => 1 + 15 * random())],
    ["a cycle", "v", times(960, (i) => i % 240)],
    ["years", "v", times(60, (i) => 1960 + i)],
    ["days as integers", "v", times(28, (i) => 20240101 + i)],
    ["hourly timestamps", "v", times(300, (i) => 1.7e9 + 3600 * i)],
    ["daily dates", "id", times(300, (i) => new Date(864e5 * (19000 + i)))],
    ["padded amounts", "v", times(200, () => String(Math.floor(1e5 * random())).padStart(8, "0"))],
    ["the states of a small table", "v", times(100, (i) => `S${i % 50}`)],
    ["towns with a long tail", "v", times(600, () => `town${Math.floor(Math.exp(7 * random()))}`)],
  ])("%s are kept", (_, name, cells) => expect(isId(name, cells)).toBe(false));

  test.each(["store_id", "RegionID"])(
    "the integers of %s, with many rows each, are levels and no amount",
    async (name) => {
      const keys = times(400, () => 94100 + Math.floor(12 * random()));
      const rows = { [name]: keys, y: keys.map((key) => key % 2) };
      expect((await fit(rows)).predict(rows)).toEqual(rows.y);
      expect((await fit(rows, { numeric: [name] })).data.preparation.features[0].kind).toBe("number");
    },
  );

  test("the index that pandas saves is left out, even when shuffled or repeated", async () => {
    const lines = times(40, (i) => `${(i * 7) % 25},${normal()},${i % 2}`);
    expect(trainingSetOf(await parseTable(`,x,y\n${lines.join("\n")}`)).ignored).toMatchObject([{ column: "column1" }]);
  });

  test("no address reaches the model file", async () => {
    const email = people((k) => `person${k}@example.com`);
    const model = await fit({ email, x: email.map(normal), y: email.map((_, i) => i % 2) });
    expect(JSON.stringify(model)).not.toContain("example.com");
  });
});
