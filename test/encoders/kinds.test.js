// Text, the parts of dates, and vectors.
import { describe, expect, test } from "vitest";
import { applyPreparation } from "../../src/encoders/apply.js";
import { wordsOf } from "../../src/encoders/terms.js";
import { evaluate, exportModel, fit, loadModel, parseTable, validate } from "../../src/index.js";
import { entryOf } from "../../src/linalg/rows.js";
import { toTable } from "../../src/table/from-values.js";
import { trainingSetOf } from "../../src/tasks/training-set.js";
import { expectNear } from "../tables/support.js";
import { changed, draws, times } from "./support.js";

const { random, normal, pick, label } = draws(5);

describe("text", () => {
  const phrases = (count, length, filler, [good, bad], gap = " ") =>
    times(count, (i) => {
      const words = times(length, () => pick(filler));
      words[Math.floor(random() * length)] = i % 2 ? good : bad;
      return { note: words.join(gap), y: i % 2 };
    });
  const english = "the box came today with tea and coffee for my son who says it was rather more than we had".split(
    " ",
  );
  const reviews = phrases(300, 15, english, ["tasty", "stale"]);

  test.each([
    ["long", reviews],
    ["short", phrases(400, 3, english, ["Tasty", "Stale"])],
    ["Russian", phrases(200, 6, "этот чай кофе был очень для сына и дома".split(" "), ["вкусный", "ужасный"])],
    ["Hindi", phrases(200, 6, "यह चाय बहुत है और घर के लिए".split(" "), ["अच्छी", "खराब"])],
    ["Chinese", phrases(200, 6, "我们 今天 咖啡 这个 产品 觉得 非常 朋友".split(" "), ["喜欢", "失望"], "")],
    ["Thai", phrases(200, 6, "อาหาร วันนี้ กาแฟ ร้าน เพื่อน มาก บ้าน".split(" "), ["อร่อย", "แย่"], "")],
  ])("%s text is recognised and learned", async (_, rows) => {
    const cut = 0.7 * rows.length;
    const model = loadModel(JSON.stringify(await fit(rows.slice(0, cut))));
    expect(model.data.preparation.features[0].kind).toBe("text");
    expect(evaluate(model, rows.slice(cut)).auc).toBeGreaterThan(0.97);
  });

  const [first, last] = [
    "Ann Bo Cy Di Ed Flo Gus Hal Ida Jo Kit Lu Max Ned Oli Pam",
    "Roe Doe Poe Lee Kim Ray Day Fox Ash Orr Yu Wu",
  ];
  test.each([
    ["home", () => pick(["owns a flat", "rents a flat", "lives with parents"]), "category"],
    ["customer_name", () => `${pick(first.split(" "))} ${pick(last.split(" "))}`, "ignored"],
    ["contact", (i) => `${pick(first.split(" "))}.${i}@example.com`, "ignored"],
    ["order", (i) => `order no ${7 * i}`, "ignored"],
  ])("%s is no text", (name, cell, kind) => {
    const { plans, ignored } = trainingSetOf({
      [name]: times(200, cell),
      x: times(200, normal),
      y: times(200, (i) => i % 2),
    });
    expect(ignored.length > 0 ? "ignored" : plans[0].kind).toBe(kind);
  });

  test("splits and folds words", () =>
    expect(wordsOf("Don’t BUY: ｃａｆé-crème 2x!! 😀")).toEqual(["don't", "buy", "café", "crème", "2x", "😀"]));

  test("is TF-IDF of the terms that recur, in rows of unit length", async () => {
    const rows = { note: ["good good tea", "good tea secret", "bad tea", ""], y: [1, 1, 0, 0] };
    const { preparation } = (await fit(rows, { text: ["note"] })).data;
    expect(preparation.features[0].terms).toEqual(["good", "good tea", "tea"]);
    const [two, three] = [1 + Math.log(5 / 3), 1 + Math.log(5 / 4)];
    const weights = [(1 + Math.log(2)) * two, two, three];
    const x = applyPreparation(preparation, toTable(rows));
    expectNear(
      times(3, (j) => entryOf(x, 0, j)),
      weights.map((weight) => weight / Math.hypot(...weights)),
      1e-3,
    );
    expect(x.indptr[4] - x.indptr[3]).toBe(0);
  });

  test("explanations name the words, and formats without words refuse", async () => {
    const model = await fit(changed(reviews, "price", normal).map(({ y, ...row }) => ({ ...row, y })));
    const [{ contributions, other }] = model.explain([{ note: "The tea was stale", price: 0 }]);
    expect(contributions[0]).toMatchObject({ column: "note", value: expect.stringMatching(/^stale/) });
    expect(contributions[0].words[0].contribution).toBeLessThan(0);
    expect(other).toBeCloseTo(0, 9);
    expect(
      model
        .coefficients()[0]
        .terms.slice(0, 2)
        .map(({ name }) => name)
        .sort(),
    ).toEqual(["note: stale", "note: tasty"]);
    for (const format of ["sql", "onnx", "liblinear"])
      await expect(exportModel(model, format)).rejects.toThrow('cannot carry the words of "note"; export it as js');
  });
});

describe("dates", () => {
  const dated = (days, logOdds) =>
    times(600, () => {
      const at = new Date(864e5 * (19000 + days * random()));
      return { at, y: label(logOdds(at)) };
    });
  const partsOf = (model) => model.data.preparation.features.flatMap(({ part }) => part ?? []);

  test.each([
    ["weekday", (at) => (at.getUTCDay() % 6 ? -4 : 4)],
    ["month", (at) => (at.getUTCMonth() % 3 ? -4 : 4)],
    ["hour", (at) => (at.getUTCHours() < 6 ? 4 : -4)],
  ])("the %s is learned, on request", async (_, logOdds) => {
    const rows = dated(1500, logOdds);
    expect((await validate(rows, { dateParts: true })).auc).toBeGreaterThan(0.93);
    expect(partsOf(await fit(rows))).toEqual([]);
  });

  test("a part that has not come round again is left out", async () => {
    const days = changed(dated(200, normal), "at", (at) => at.toJSON().slice(0, 10));
    expect(partsOf(await fit(days, { dateParts: true }))).toEqual(["weekday"]);
    expect(
      partsOf(
        await fit(
          changed(days, "y", (_, i) => days[i].at > "2022-04"),
          { dateParts: true, signs: { at: 1 } },
        ),
      ),
    ).toEqual([]);
  });
});

describe("vectors", () => {
  const rows = times(120, () => {
    const embedding = Float32Array.from(times(12, (j) => normal() / (j + 1)));
    return { embedding, y: label(4 * embedding[0] - 6 * embedding[1]) };
  });
  const flat = rows.map(({ embedding, y }) => ({
    ...Object.fromEntries(Array.from(embedding, (x, j) => [`e${j}`, x])),
    y,
  }));
  const lists = changed(rows, "embedding", (cell) => Array.from(cell));

  test.each([
    ["Float32Array", () => rows],
    ["JSON Lines", () => parseTable(lists.map((row) => JSON.stringify(row)).join("\n"), { name: "rows.jsonl" })],
    [
      "CSV",
      () =>
        parseTable(`embedding,y\n${lists.map(({ embedding, y }) => `"[${embedding.join(", ")}]",${y}`).join("\n")}`),
    ],
    ["NumPy's text", () => changed(lists, "embedding", (cell) => `[ ${cell.join("  ")}\n]`)],
  ])("as %s are their entries, unscaled", async (_, read) => {
    const [table, plain] = [await read(), await fit(flat, { scale: "none", tolerance: 1e-10 })];
    const model = await fit(table, { tolerance: 1e-10 });
    expect(model.data.preparation.features).toEqual([{ kind: "vector", column: "embedding", length: 12 }]);
    expectNear(model.score(table), plain.score(flat), 1e-6);
  });

  test("intervals are categories, and a vector that NumPy cut short is refused", async () => {
    const bands = changed(rows, "embedding", () => pick(["[0, 10]", "[10, 20]"]));
    expect(trainingSetOf(bands).plans[0].kind).toBe("category");
    await expect(fit(changed(rows, "embedding", () => `[${normal()} 1 ... 2]`))).rejects.toThrow(
      "not a list of finite",
    );
  });

  test("one of another length is refused, and an empty cell is flagged", async () => {
    const model = await fit(rows);
    expect(() => model.score([rows[0], { embedding: [1, 2] }])).toThrow(/row 1 .*has 2 numbers; give 12/);
    expect(() => model.score([{ embedding: times(12, () => Number.NaN) }])).toThrow("not a list of finite numbers");
    await expect(fit([...rows, { embedding: [1], y: "no" }])).rejects.toThrow("row 120");
    expect(model.flags([{ embedding: null }])).toEqual([[{ column: "embedding", reason: "missing" }]]);
  });
});

test("the reasons for a decline all count against the applicant", async () => {
  const rows = times(300, () => {
    const [a, b, c] = times(3, normal);
    return { a, b, c, y: label(2 * a - b + c) };
  });
  const model = await fit(rows);
  const all = model.explain(rows, { top: 3 });
  for (const [i, { prediction, contributions }] of model.explain(rows, { top: 2, reasons: true }).entries()) {
    const sign = prediction === "yes" ? 1 : -1;
    expect(contributions).toEqual(all[i].contributions.filter((one) => sign * one.contribution > 0).slice(0, 2));
  }
});
