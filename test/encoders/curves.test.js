// Curves and pairs on data whose true effects are known.
import { DuckDBInstance } from "@duckdb/node-api";
import { InferenceSession, Tensor } from "onnxruntime-web";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { applyPreparation } from "../../src/encoders/apply.js";
import {
  cvarNorm,
  evaluate,
  exportModel,
  fit,
  l1,
  loadModel,
  path,
  scorecardOf,
  solve,
  tune,
  validate,
} from "../../src/index.js";
import { linearScores } from "../../src/solver/linear-score.js";
import { toTable } from "../../src/table/from-values.js";
import { orderOf } from "../../src/tasks/curves/order.js";
import { specialCodes } from "../../src/tasks/curves/special-codes.js";
import { randomFrom } from "../support/problems.js";
import { expectNear } from "../tables/support.js";

function rowsOf(count, seed, make) {
  const random = randomFrom(seed);
  return Array.from({ length: count }, () => make(random));
}

const drawn = ({ chance }, logit) => +chance(1 / (1 + Math.exp(-logit)));

/** A bend in a, a product of b and c, a special code and a round value in d, and a category. */
function bent(random) {
  const { uniform, normal, pick, chance } = random;
  const [a, b, c, home] = [uniform(-2, 2), normal(), normal(), pick(["own", "rent", "other"])];
  const d = chance(0.1) ? -999 : chance(0.1) ? null : pick([1, 2, 3, 4, 5, 6, 7, 8]);
  const logit = 1.5 * a * a - 2 + 1.5 * b * c + (d === -999 ? 1.5 : 0) + (home === "rent" ? 1 : 0);
  return { a, b, c, d, idle: normal(), home, label: drawn(random, logit) };
}

async function inOnnx(model, rows, names) {
  const cells = Float64Array.from(rows.flatMap((row) => names.map((name) => row[name] ?? Number.NaN)));
  const session = await InferenceSession.create(await exportModel(model, "onnx"));
  return session.run({ features: new Tensor("float64", cells, [rows.length, names.length]) });
}

async function inDuckdb(model, rows, output = "score") {
  const duckdb = await (await DuckDBInstance.create()).connect();
  const names = Object.keys(rows[0]).filter((name) => name !== "label");
  const literal = (cell) => (typeof cell === "string" ? `'${cell}'` : `${cell}::DOUBLE`);
  await duckdb.run(
    `CREATE TABLE data AS FROM (VALUES ${rows.map((row) => `(${names.map((name) => literal(row[name]))})`)}) AS t(${names})`,
  );
  return (await duckdb.runAndReadAll(await exportModel(model, "sql"))).getColumnsObjectJS()[output];
}

const QUICK = { threads: 1 };
const kindsOf = ({ data }) => new Set(data.preparation.features.map(({ kind }) => kind));

describe("a tuned model of bent effects", async () => {
  const model = await tune(rowsOf(2500, 1, bent), { ...QUICK, pairs: 4 });
  const fresh = rowsOf(3000, 2, bent);
  const odd = [...fresh.slice(0, 60), { a: 1e30, b: -1e9, c: null, d: 2.5, idle: null, home: "boat" }];

  test("finds them, proves its optimum, and scores new rows as it said", () => {
    const [{ curves }] = model.coefficients();
    const pairs = curves.filter(({ axes }) => axes.length === 2);
    expect(pairs[0].axes.map(({ column }) => column).sort()).toEqual(["b", "c"]);
    const { axes, values } = curves.find(({ name }) => name === "a");
    const errors = axes[0].knots.map((knot, k) => values[k] - (1.5 * knot * knot - 2));
    expect(Math.sqrt(errors.reduce((total, error) => total + error ** 2, 0) / errors.length)).toBeLessThan(0.4);
    expect(curves.find(({ name }) => name === "d").axes[0].codes).toEqual([-999]);
    expect(model.data.classifiers[0].status).toBe("optimal");
    expect(Math.abs(evaluate(model, fresh).auc - model.data.tuning.score)).toBeLessThan(0.02);
  });

  test("survives saving, and its contributions add up", () => {
    expect(loadModel(JSON.stringify(model)).score(odd)).toEqual(model.score(odd));
    for (const { baseline, contributions, other, score } of model.explain(odd, { top: Infinity })) {
      expect(other).toBeCloseTo(0, 9);
      expect(contributions.reduce((total, one) => total + one.contribution, baseline)).toBeCloseTo(score, 9);
    }
  });

  test("gives the same scores in SQL and in JavaScript", async () => {
    expectNear(await inDuckdb(model, odd), model.score(odd), 1e-10);
    const module = await import(`data:text/javascript,${encodeURIComponent(await exportModel(model, "js"))}`);
    expectNear(module.score(odd), model.score(odd), 1e-12);
  });

  test("is no LIBLINEAR model, and says what is", () =>
    expect(exportModel(model, "liblinear")).rejects.toThrow(/cannot carry.*curves: false/s));
});

test("SQL agrees where a pair tells only the commonest levels apart", async () => {
  const rows = rowsOf(400, 14, (random) => {
    const [shop, x] = [random.pick([..."abcdefghijklmnop"]), random.normal()];
    return { shop, x, label: drawn(random, shop < "h" ? 2 * x : -2 * x) };
  });
  const model = await fit(rows, { preset: "logistic", pairs: 1 });
  expect(kindsOf(model)).toContain("pair");
  expectNear(await inDuckdb(model, rows), model.score(rows), 1e-10);
});

test("ONNX agrees with predict, on the columns in the table's order", async () => {
  const rows = rowsOf(400, 3, bent).map((row) => ({ ...row, c: +(row.c > 0) }));
  const model = await fit(rows, { ignore: ["home", "idle"], preset: "logistic", pairs: 2 });
  const { score } = await inOnnx(model, rows, ["a", "b", "c", "d"]);
  expectNear(score.data, model.score(rows), 1e-10);
});

test.each([
  { preset: "logistic" },
  { preset: "squared-svm", norm: l1() },
  { preset: "c-svm" },
  { preset: "nu-svm", nu: 0.7, norm: cvarNorm(0.5) },
  { preset: "logistic", shift: 0.05, noise: { b: 0.1 } },
])("%j has the optimum of the columns multiplied out", async (options) => {
  const rows = rowsOf(120, 4, bent);
  const { preparation, classifiers } = (await fit(rows, { ...options, ignore: ["idle"], pairs: 1 })).data;
  const binned = applyPreparation(preparation, toTable(rows));
  const unit = (j) => new Float64Array(binned.cols).fill(1, j, j + 1);
  const columns = Array.from({ length: binned.cols }, (_, j) => linearScores({ w: unit(j), b: 0 }, binned));
  const data = { x: rows.map((_, i) => columns.map((column) => column[i])), y: rows.map(({ label }) => 2 * label - 1) };
  const [{ spec, status, objective }] = classifiers;
  expect(status).toBe("optimal");
  expect(objective / solve(data, spec).objective).toBeCloseTo(1, 5);
});

describe("signs", () => {
  const SIZES = ["small", "medium", "large"];
  const rows = rowsOf(800, 5, (random) => {
    const [debt, grade, size] = [random.uniform(0, 10), random.pick([..."ABCDE"]), random.pick(SIZES)];
    const isUnknown = random.chance(0.15);
    const logit =
      (isUnknown ? 3 : debt / 3 + Math.sin(2 * debt)) - 2 + "ACBDE".indexOf(grade) / 2 - SIZES.indexOf(size);
    return { debt: isUnknown ? -999 : debt, grade, size, other: random.normal(), label: drawn(random, logit) };
  });
  const along = (model, column, values) => model.score(values.map((value) => ({ ...rows[0], [column]: value })));
  const expectRising = (scores) => {
    for (let k = 1; k < scores.length; k++) expect(scores[k]).toBeGreaterThanOrEqual(scores[k - 1] - 1e-12);
    expect(scores.at(-1)).toBeGreaterThan(scores[0] + 0.5);
  };

  test("hold for whole curves and ordered categories, but not for a special code", async () => {
    const model = await tune(rows, {
      ...QUICK,
      signs: { debt: 1, grade: 1, size: -1 },
      order: { size: SIZES },
      folds: 2,
    });
    const debts = Array.from({ length: 200 }, (_, k) => k / 16 - 1);
    expectRising(along(model, "debt", debts));
    expectRising(along(model, "grade", [..."ABCDE"]));
    expectRising(along(model, "size", SIZES.toReversed()));
    expectRising(along(model, "debt", [3, -999]));
    expect(kindsOf(model)).not.toContain("pair");
  });

  test("never guess the order of words", () =>
    expect(fit(rows, { curves: true, signs: { size: 1 } })).rejects.toMatchObject({
      code: "ambiguous",
      field: "order",
    }));
});

test.each([[["A", "B2", "C"]], [["< 1 year", "1 year", "2 years", "10+ years"]], [["5-9", "18-24", "100+"]]])(
  "%j has an evident order",
  (levels) => expect(orderOf("x", levels.toReversed())).toEqual(levels),
);

test.each([[["H", "L", "M"]], [["2 weeks", "1 year"]], [["900", "1k"]]])("%j has none", (levels) =>
  expect(() => orderOf("x", levels)).toThrow(/needs their order/),
);

test("special codes are told from the ends of a scale", () => {
  const scale = (from, to) => Array.from({ length: to - from + 1 }, (_, k) => from + k);
  const codesIn = (values, counts = {}) =>
    specialCodes(
      values,
      values.map((value) => counts[value] ?? 20),
    );
  expect(codesIn([...scale(18, 80), 998, 999])).toEqual([998, 999]);
  expect(codesIn([-9, -8, -7, ...scale(0, 40)])).toEqual([-9, -8, -7]);
  expect(codesIn(scale(-1, 40), { "-1": 200 })).toEqual([-1]);
  for (const values of [scale(-2, 40), scale(18, 99)]) expect(codesIn(values)).toEqual([]);
});

test("a straight effect gets a straight model", async () => {
  const rows = rowsOf(1500, 6, (random) => {
    const [a, b, c] = [random.normal(), random.normal(), random.normal()];
    return { a, b, c, label: drawn(random, a - b / 2) };
  });
  expect([...kindsOf(await tune(rows, QUICK))]).toEqual(["number"]);
});

test("choosing terms flatters no estimate of noise", async () => {
  const noise = ({ normal, chance }) => ({
    ...Object.fromEntries([..."abcdefghijkl"].map((name) => [name, normal()])),
    label: +chance(0.5),
  });
  const rows = rowsOf(600, 7, noise);
  // An AUC of 600 rows has a deviation of 0.024.
  expect((await tune(rows, { ...QUICK, pairs: 8 })).data.tuning.score).toBeLessThan(0.56);
  expect((await validate(rows, { ...QUICK, preset: "logistic", pairs: 10, folds: 2 })).auc).toBeLessThan(0.56);
});

test("an amount that is a product gets a logarithm, in any unit", async () => {
  const make = (unit) => (random) => {
    const [a, b] = [random.uniform(0, 3), random.normal()];
    return { a, b, price: unit * Math.exp(Math.sin(2 * a) + 0.7 * b + 0.1 * random.normal()) };
  };
  const [one, many] = await Promise.all([1, 1000].map((unit) => tune(rowsOf(800, 8, make(unit)), QUICK)));
  expect(one.data.label.link).toBe("log");
  expect(evaluate(one, rowsOf(1000, 9, make(1))).r2).toBeGreaterThan(0.93);
  expect(many.data.tuning.score / one.data.tuning.score).toBeCloseTo(1000, -1);
});

test("one stray cell in training gives no knot, so another cannot run away with an amount", async () => {
  const rows = rowsOf(500, 15, ({ uniform, normal }) => {
    const size = uniform(4, 9);
    return { size, price: Math.exp(size / 2 + 0.1 * normal()) };
  });
  const model = await fit([...rows, { size: 20, price: 20 }], { preset: "poisson", curves: true });
  expect(model.coefficients()[0].curves[0].axes[0].knots.at(-1)).toBeLessThan(9.1);
  expect(model.predict([{ size: 60 }])).toEqual(model.predict([{ size: 9.1 }]));
});

test.each([{ preset: "poisson" }, { logLabel: true, quantile: [0.1, 0.9] }, { preset: "poisson", curves: true }])(
  "%j predicts no absurd amount, and its exports agree",
  async (options) => {
    const rows = rowsOf(200, 16, ({ uniform, normal }) => {
      const [a, b] = [uniform(0, 3), uniform(0, 3)];
      return { a, b, label: Math.exp(a + b + 0.05 * normal()) };
    });
    const model = await fit(rows, { task: "regression", ...options });
    const fresh = [1e9, 50, 1].map((a) => ({ a, b: a }));
    const amounts = model.predict(fresh);
    const largest = Math.max(...rows.map(({ label }) => label));
    expect(amounts[0]).toBe(amounts[1]);
    expect(amounts[0]).toBeGreaterThan(largest);
    expect(amounts[0]).toBeLessThan(3 * largest);
    expect(amounts[2] / Math.exp(2)).toBeCloseTo(1, 1);
    expectNear(await inDuckdb(model, fresh, "prediction"), amounts, 1e-10);
    expectNear((await inOnnx(model, fresh, ["a", "b"])).prediction.data, amounts, 1e-10);
  },
);

test("a path tells how much each curve matters", async () => {
  const followed = await path(rowsOf(300, 17, bent), { preset: "logistic", pairs: 1, values: [1e-3, 1], folds: 0 });
  const [tight, loose] = followed.points
    .toSorted((one, other) => one.value - other.value)
    .map(({ classifiers }) => classifiers[0].curves.find(({ name }) => name === "a").importance);
  expect(loose).toBeGreaterThan(5 * tight);
});

test("many classes share their curves' strengths, and text keeps its words beside them", async () => {
  const make = ({ uniform, pick, chance }) => {
    const x = uniform(-3, 3);
    const words = Array.from({ length: 8 }, () => pick("the a cat dog sat ran on in red old new big".split(" ")));
    const isUrgent = chance(0.2);
    const label = isUrgent ? "urgent" : Math.abs(x) + uniform(-0.3, 0.3) > 1.5 ? "far" : "near";
    return { x, note: [...words, isUrgent ? "fire" : "calm"].join(" "), label };
  };
  const model = await fit(rowsOf(400, 10, make), {
    preset: "logistic",
    multiclass: "joint",
    curves: true,
    text: ["note"],
  });
  expect([...kindsOf(model)]).toEqual(["text", "curve"]);
  expect(evaluate(model, rowsOf(500, 11, make)).accuracy).toBeGreaterThan(0.9);
});

test.each([
  [{ curves: false, pairs: 2 }, /pairs needs curves/],
  [{ curves: true, kernel: "rbf" }, /kernel/],
  [{ codes: { home: [1] } }, /not learned from as a number/],
  [{ pairs: -1 }, /whole number/],
  [{ order: { home: ["own", "rent"] } }, /lacks "other"/],
])("%j is refused", (options, message) => expect(fit(rowsOf(50, 12, bent), options)).rejects.toThrow(message));

test("a scorecard's points follow the log-odds, and its lines give the same points", async () => {
  const rows = rowsOf(1500, 13, bent).map((row) => ({ ...row, idle: +(row.idle > 0) }));
  const model = await fit(rows, { preset: "logistic", curves: true, calibrate: true, folds: 2, threads: 1 });
  const options = { basePoints: 500, baseOdds: 1, doubling: 40 };
  const points = scorecardOf(model, options).points(rows);
  const exact = model.probability(rows).map((p) => 500 + 40 * Math.log2((1 - p) / p));
  const rms = (values) => Math.sqrt(values.reduce((total, value) => total + value ** 2, 0) / values.length);
  // The bend falls by 6 and rises again, so ten even steps miss it by 1.2/√12 = 0.35 in log-odds.
  expect((rms(exact.map((value, i) => value - points[i])) * Math.LN2) / 40).toBeLessThan(0.4);

  const [, base, ...bins] = Papa.parse((await exportModel(model, "scorecard", options)).trim()).data;
  const holds = (bin, cell) => {
    const [, low, high] = /^[[(](.+), (.+)\)$/.exec(bin.replaceAll("inf", "Infinity")) ?? [];
    return cell === null ? bin === "(missing)" : low ? cell >= +low && cell < +high : bin === String(cell);
  };
  const byHand = ({ label, ...cells }) =>
    Object.entries(cells).reduce(
      (total, [name, cell]) => total + Number(bins.find(([column, bin]) => column === name && holds(bin, cell))[2]),
      Number(base[2]),
    );
  expect(rows.map(byHand)).toEqual([...points]);
  const paired = await fit(rows.slice(0, 300), { preset: "logistic", pairs: 1 });
  await expect(exportModel(paired, "scorecard")).rejects.toThrow(/no bins for the pairs.*pairs: 0/);
});
