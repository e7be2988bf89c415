// Which classes are taken for which.

import { sum } from "../../linalg/arrays.js";
import { labelText } from "../../model/model-data.js";
import { counted } from "../../wording.js";
import { FEW_COLUMNS, heatMap } from "../charts/heat.js";
import { html } from "../html.js";
import { panel, section, table } from "../page.js";
import { commonest, type Subject } from "../subject.js";
import { count, percent, shortened } from "../words.js";

/** A larger matrix does not fit a page. */
const MOST_CLASSES = 26;

/** At most four characters, so that a cell stays narrow. */
const brief = (mass: number) => mass.toLocaleString("en", { notation: "compact" });

export function confusion({ model, evaluation, outcomes }: Subject) {
  const matrix = evaluation.confusion;
  const masses = matrix.map(sum);
  const kept = commonest(masses, MOST_CLASSES);
  const wide = kept.length > FEW_COLUMNS;
  const name = (k: number, most: number) => shortened(labelText(model.data, model.classes[k]), most);
  const names = kept.map((k) => name(k, 26));
  const map = heatMap(names, names, (i, j) => {
    const mass = matrix[kept[i]][kept[j]];
    const text = wide ? mass > 0 && brief(mass) : count(mass);
    // The root keeps a rare confusion visible.
    const shade = Math.sqrt(mass / masses[kept[i]] || 0);
    return i === j ? { shade, content: html`<strong>${text}</strong>` } : { shade: -shade, content: text };
  });
  const rest =
    kept.length < masses.length ? ` These are the ${kept.length} most common of ${masses.length} classes.` : "";
  const rates = kept.map((k) => [
    name(k, 60),
    count(masses[k]),
    percent(matrix[k][k] / masses[k]),
    percent(matrix[k][k] / sum(matrix.map((row) => row[k]))),
  ]);
  return section("Right and wrong", [
    panel(
      "Confusion matrix",
      `Of ${counted(evaluation.rows, "row")}, ${count(evaluation.errors)} got the wrong class. The true class runs down, and the predicted one across. The shade is the share of the true class.${outcomes.weights ? " Rows count by their weights." : ""}${rest}`,
      map,
      { wide },
    ),
    panel(
      "Each class",
      "Recall is the share of a class that is found. Precision is the share of the predictions of it that are right.",
      table(["Class", outcomes.weights ? "Weight" : "Rows", "Recall", "Precision"], rates),
      { wide },
    ),
  ]);
}
