import { readFileSync } from "node:fs";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { readModel, readTable } from "../../src/formats/files.js";
import { FitError, fit, loadModel, mean, parseTable } from "../../src/index.js";
import { PRESET_NAMES, PRESETS } from "../../src/tasks/presets.js";
import { expectNear, inProject, objectsOf, pitfall } from "./support.js";

describe("presets", () => {
  const total = (values, term) => values.reduce((sum, value) => sum + term(value), 0);
  const ridge = (w) => total(w, (x) => x * x) / 2;
  const tailMean = (losses, nu) =>
    Math.min(...losses.map((cut) => cut + total(losses, (loss) => Math.max(0, loss - cut)) / (nu * losses.length)));
  const [c, nu] = [0.5, 0.9];
  /** Each preset's objective, as textbooks write it. */
  const OBJECTIVES = {
    "squared-svm": (losses, w) => ridge(w) + c * total(losses, (loss) => Math.max(0, 1 + loss) ** 2),
    "c-svm": (losses, w) => ridge(w) + c * total(losses, (loss) => Math.max(0, 1 + loss)),
    "nu-svm": (losses, w) => ridge(w) + tailMean(losses, nu),
    "ls-svm": (losses, w) => ridge(w) + (c / 2) * total(losses, (loss) => (1 + loss) ** 2),
    logistic: (losses, w) => (ridge(w) / c + total(losses, (loss) => Math.log1p(Math.exp(loss)))) / losses.length,
    auc(losses, w, rows) {
      const [own, others] = [-1, 1].map((y) => losses.filter((_, i) => rows[i].y === y));
      const pairs = own.flatMap((loss) => others.map((other) => loss + other));
      return ridge(w) + ((c * rows.length) / 2 / pairs.length) * total(pairs, (loss) => Math.max(0, 1 + loss) ** 2);
    },
    adaboost: (losses) => Math.log(total(losses, Math.exp) / losses.length),
    lpboost: (losses) => tailMean(losses, nu),
  };

  test.each(PRESET_NAMES.filter((name) => PRESETS[name].task === "classification"))(
    "%s minimises its own objective",
    async (preset) => {
      const rows = objectsOf(await pitfall("overlap.csv"));
      const model = await fit(rows, { preset, ...(/nu-|lp/.test(preset) ? { nu } : { c }) });
      const [{ w, objective, status }] = model.data.classifiers;
      const losses = Array.from(model.score(rows), (score, i) => -rows[i].y * score);
      expect(status).toBe("optimal");
      expectNear(objective, OBJECTIVES[preset](losses, w, rows), 1e-9);
      if (preset.endsWith("boost")) expectNear(total(w, Math.abs), preset === "adaboost" ? c : 1, 1e-4);
    },
  );

  test.each([
    ["overlap.csv", 0.659136945, 1],
    ["imbalanced.csv", 0, 0.2],
  ])("without a ν, one inside the useful range of %s is picked", async (name, min, max) => {
    const model = await fit(await pitfall(name), { preset: "nu-svm" });
    const picked = 1 - model.data.classifiers[0].spec.risk.alpha;
    expect([model.status, picked > min, picked < max]).toEqual(["optimal", true, true]);
  });
});

test("a fit that is no classifier throws, with its result", async () => {
  const failure = (table, options) => fit(table, options).catch((error) => error);
  const trivial = await failure(await pitfall("overlap.csv"), { nu: 0.2 });
  expect(trivial).toBeInstanceOf(FitError);
  expect([trivial.result.status, trivial.message]).toEqual(["trivial", expect.stringContaining("0.659")]);
  const unbounded = await failure(await pitfall("imbalanced.csv"), { spec: { risk: mean() } });
  expect(unbounded.result.status).toBe("unbounded");
});

test("with more than two classes, each is fitted against the rest", async () => {
  const names = ["north", "east", "south", "west"];
  const rows = Array.from({ length: 120 }, (_, i) => {
    const angle = (Math.PI / 2) * (i % 4) + 0.5 * Math.sin(i);
    return { x: Math.sin(angle), y: Math.cos(angle), side: names[i % 4] };
  });
  const model = loadModel(JSON.stringify(await fit(rows, { classWeights: "balanced" })));
  expect(model.classes).toEqual(names.toSorted());
  expect(model.predict(rows)).toEqual(rows.map(({ side }) => side));
  const alone = await fit(
    rows.map((row) => ({ ...row, side: row.side === "south" })),
    { classWeights: "balanced" },
  );
  expectNear(model.scores(rows)[2], alone.score(rows), 1e-9);
});

describe("shipping", () => {
  const fixture = (name) => inProject(`test/fixtures/models/${name}`);

  test("a model file of version 1 opens, and gives the scores that it gave then", async () => {
    const [model, rows] = [
      await readModel(fixture("version-1.json")),
      await readTable(inProject("test/fixtures/files/loans.csv")),
    ];
    const saved = objectsOf(await readTable(fixture("version-1-scores.csv")));
    expect(model.predict(rows)).toEqual(saved.map(({ prediction }) => prediction));
    expect([...model.score(rows)]).toEqual(saved.map(({ score }) => score));
    expectNear(
      model.probability(rows),
      saved.map(({ probability }) => probability),
      1e-12,
    );
  });

  test("the JSON Schema names every field of a saved model", () => {
    const schema = JSON.parse(readFileSync(inProject("dist/model.schema.json"), "utf8"));
    const saved = loadModel(readFileSync(fixture("version-1.json"), "utf8")).toJSON();
    expect(Object.keys(schema.properties)).toEqual(expect.arrayContaining(Object.keys(saved)));
    expect(schema.properties.classifiers.items.anyOf.map(({ required }) => required[0])).toEqual(["w", "kernel"]);
    expect(Object.keys(saved)).toEqual(expect.arrayContaining(schema.required));
  });

  test("risksvm/predict is one file of under 30 KB gzipped, and scores alike", async () => {
    const text = readFileSync(inProject("dist/predict.js"));
    expect(gzipSync(text).length).toBeLessThan(30_000);
    const small = await import(`data:text/javascript;base64,${text.toString("base64")}`);
    const rows = objectsOf(await parseTable(readFileSync(inProject("test/fixtures/files/loans.csv"))));
    const json = readFileSync(fixture("version-1.json"), "utf8");
    expect(small.loadModel(json).score(rows)).toEqual(loadModel(json).score(rows));
  });
});
