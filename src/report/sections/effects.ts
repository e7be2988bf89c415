import { widthOf } from "../../encoders/preparation.js";
import { counted } from "../../model/account.js";
import type { Coefficients } from "../../model/explanation/coefficients.js";
import { listed } from "../../table/names.js";
import { barChart } from "../charts/bars.js";
import { panel, section, table } from "../page.js";
import type { Subject } from "../subject.js";
import { count, number, shortened } from "../words.js";

/** With two classes, and for each of many. */
const [MOST_TERMS, MOST_TERMS_OF_CLASS] = [20, 8];

async function panels({ class: label, terms, intercept }: Coefficients, width: number, many: boolean) {
  const top = terms.slice(0, many ? MOST_TERMS_OF_CLASS : MOST_TERMS);
  const bars = top.map(({ name, coefficient, importance }) => ({ name, value: Math.sign(coefficient) * importance }));
  const used = `The model uses ${terms.length === width ? "all of its" : `${count(terms.length)} of`} ${counted(width, "column")}`;
  return [
    top.length > 0 &&
      panel(
        `Importance${many ? `: ${listed([label])}` : ""}`,
        `A bar to the right speaks for ${listed([label])}. ${used}${top.length < terms.length ? `; these ${top.length} matter most` : ""}.`,
        await barChart(bars, { title: "Score per standard deviation" }),
      ),
    panel(
      `Coefficients${many ? `: ${listed([label])}` : ""}`,
      "The rise in the score for one more of a column's own unit, or for having the level.",
      table(
        ["Column", "Per unit"],
        [
          ...top.map(({ name, coefficient }) => [shortened(name, 80), number(coefficient, 4)]),
          ["(intercept)", number(intercept, 4)],
        ],
      ),
    ),
  ];
}

/** A kernel model has none. */
export async function effects({ model, shown }: Subject) {
  if (!model.data.classifiers.every((classifier) => "w" in classifier)) return undefined;
  const [all, width] = [model.coefficients(), widthOf(model.data.preparation)];
  const each = await Promise.all(shown.map((k) => panels(all[k], width, all.length > 1)));
  return section("What moves the score", each.flat());
}
