// Tables that would train without complaint, to a model that nobody meant.
import { expect, test } from "vitest";
import { fit } from "../../src/index.js";

const rowsOf = (make) => Array.from({ length: 120 }, (_, i) => ({ x: Math.sin(i), ...make(i) }));
const labelled = (common, other, stray) => rowsOf((i) => ({ y: i === 7 ? stray : i % 3 ? common : other }));

test.each([
  [[0, 1, "NA"], '"NA", which stands for a missing value'],
  [["repaid", "default", "?"], '"?", which stands for a missing value'],
  [["GOOD", "BAD", "NA"], '"NA", which stands for a missing value'],
  [["repaid", "default", "defualt"], '"defualt", "default", which look like one class'],
  [["repaid", "default", "repayd"], '"repayd", "repaid", which look like one class'],
  [["no", "yes", "yse"], '"yse", "yes", which look like one class'],
  [["no", "yes", "noo"], '"noo", "no", which look like one class'],
  [["Good", "Bad", "God"], '"God", "Good", which look like one class'],
  [["ham", "spam", "span"], '"span", "spam", which look like one class'],
])("the labels %j are refused", (labels, message) => expect(fit(labelled(...labels))).rejects.toThrow(message));

test.each([
  ["EU", "AP", "NA"],
  ["grade1", "grade2", "grade3"],
  ["type A", "type B", "type C"],
  ["cat", "dog", "rat"],
  ["AA", "BB", "AAA"],
])("%s, %s and a rare %s are three classes", async (...labels) =>
  expect((await fit(labelled(...labels))).classes).toEqual(labels.toSorted()),
);

test("a slip is seen in a small table too", () =>
  expect(fit(labelled("repaid", "default", "defalt").slice(0, 40))).rejects.toThrow("look like one class"));

test.each([
  ["Y", "N"],
  ["t", "f"],
])("%s is positive against a rarer %s", async (yes, no) =>
  expect((await fit(labelled(yes, no, no))).classes).toEqual([no, yes]),
);

test("a doubtful last column is the label only if it is named", async () => {
  const ages = rowsOf((i) => ({ age: 20 + (i % 25) }));
  await expect(fit(ages)).rejects.toThrow('"age", has 25 different numbers');
  expect((await fit(ages, { label: "age", task: "classification" })).classes).toHaveLength(25);
  await expect(fit(rowsOf((i) => ({ Target: i % 2, member: i % 3 })))).rejects.toThrow('"member", or "Target"');
});

test.each(["# EUR", "CHF #", "#kg", "₹#", "#,5 m²"])("amounts written as %s are numbers", async (pattern) => {
  const rows = rowsOf((i) => ({ amount: pattern.replace("#", 100 + (i % 40)), y: i % 2 }));
  expect((await fit(rows)).data.preparation.features[1].fill).toBe(pattern.includes(",5") ? 120 : 119.5);
  expect((await fit(rows, { categorical: ["amount"] })).data.preparation.features[1].levels).toHaveLength(40);
});

test.each(["A#", "zone #"])("codes written as %s are categories", async (pattern) => {
  const model = await fit(rowsOf((i) => ({ code: pattern.replace("#", i % 40), y: i % 2 })));
  expect(model.data.preparation.features[1].kind).toBe("category");
});

test("a label of prices is an amount, though they are whole", async () =>
  expect((await fit(rowsOf((i) => ({ y: `$${100 + i},000` })))).data.task).toBe("regression"));
