// A model as ONNX, in float64 throughout. The ai.onnx.ml operators would round to float32.

import { columnExpressions, scoreExpression } from "../../encoders/formula.js";
import { featuresOf } from "../../encoders/preparation.js";
import { someColumns } from "../../linalg/rows.js";
import type { KernelData } from "../../model/kernel-data.js";
import type { KernelPart } from "../../model/kernel-parts.js";
import { kernelParts } from "../../model/kernel-parts.js";
import type { ModelData } from "../../model/model-data.js";
import { outputsOf } from "../../model/scoring.js";
import { OnnxPrinter } from "./onnx-expression.js";
import { ELEMENT, Graph } from "./onnx-graph.js";
import { readsIn } from "./parts.js";
import { denseRows } from "./standalone.js";

/** k(x, z) for each row x and each support row z. */
function kernelMatrix(
  graph: Graph,
  whole: string,
  kernel: KernelPart["kernel"],
  all: KernelData["supportRows"],
): string {
  const { columns } = kernel;
  const x = columns ? graph.node("Gather", [whole, graph.integers(columns)], { axis: 1 }) : whole;
  const supportRows = someColumns(all, columns);
  const { rows, cols } = supportRows;
  // Distances are taken about the first support row, so that the squares do not cancel far from the origin.
  const origin = new Float64Array(cols);
  if (kernel.type === "rbf") origin.set(denseRows(supportRows).next().value ?? []);
  const [transposed, squares] = [new Float64Array(rows * cols), new Float64Array(rows)];
  // A runtime may fuse a scalar factor into the product as a float32, so none stands next to it.
  const factor = kernel.type === "rbf" ? 2 : kernel.type === "polynomial" ? kernel.gamma : 1;
  let i = 0;
  for (const row of denseRows(supportRows)) {
    for (let j = 0; j < cols; j++) {
      transposed[j * rows + i] = factor * (row[j] - origin[j]);
      squares[i] += (row[j] - origin[j]) ** 2;
    }
    i++;
  }
  const moved = graph.node("Sub", [x, graph.doubles(origin)]);
  const products = graph.node("MatMul", [moved, graph.doubles(transposed, [cols, rows])]);
  if (kernel.type === "linear") return products;
  if (kernel.type === "polynomial") {
    const base = graph.node("Add", [products, graph.doubles([kernel.coef0])]);
    return graph.node("Pow", [base, graph.doubles([kernel.degree])]);
  }
  const own = graph.node("ReduceSum", [graph.node("Mul", [moved, moved]), graph.integers([1])]);
  const distances = graph.node("Sub", [graph.node("Add", [own, graph.doubles(squares)]), products]);
  return graph.node("Exp", [graph.node("Mul", [distances, graph.doubles([-kernel.gamma])])]);
}

/**
 * The input `features` is a matrix in original units, with dates as days since 1970 and NaN for a missing value. Any
 * exposure is its last column. The input `categories` is a matrix of strings.
 */
export function toOnnx(model: ModelData): Uint8Array {
  const { preparation, label } = model;
  const exposure = label.exposure === undefined ? undefined : ({ op: "number", column: label.exposure } as const);
  const reads = [...readsIn(model, "onnx"), ...(exposure ? [exposure] : [])];
  const graph = new Graph();
  const printer = new OnnxPrinter(graph, reads);
  let prepared: string | undefined;
  for (const classifier of model.classifiers) {
    if ("kernel" in classifier) {
      prepared ??= printer.matrix(featuresOf(preparation).flatMap(columnExpressions));
      let score = graph.doubles([-classifier.b]);
      for (const { kernel, coefficients } of kernelParts(classifier)) {
        const weights = graph.doubles(coefficients, [coefficients.length, 1]);
        const values = kernelMatrix(graph, prepared, kernel, classifier.supportRows);
        score = graph.node("Add", [graph.node("MatMul", [values, weights]), score]);
      }
      printer.scores.push(score);
    } else {
      const score = printer.column(scoreExpression(preparation, classifier.w, classifier.b));
      // A classifier whose weights are all 0 is one number, which each row needs a copy of.
      const perRow = () => graph.node("Expand", [score, graph.node("Shape", [printer.column(reads[0])])]);
      printer.scores.push(classifier.w.some(Boolean) ? score : perRow());
    }
  }

  const { choice, amount, quantiles, probabilities, ...others } = outputsOf(model);
  const flat = (column: string) => graph.node("Squeeze", [column, graph.integers([1])]);
  if (exposure) printer.scores.push(printer.column(exposure));
  if (!amount) {
    const place = graph.node("Cast", [flat(printer.column(choice))], { to: ELEMENT.int64 });
    const whole = label.classes.every(Number.isSafeInteger);
    const labels = whole ? graph.integers(label.classes as number[]) : graph.strings(label.classes.map(String));
    graph.output("prediction", whole ? ELEMENT.int64 : ELEMENT.string, graph.node("Gather", [labels, place]));
  }
  const amounts = { ...(amount && { prediction: amount }), ...others, ...quantiles };
  for (const [name, node] of Object.entries(amounts)) graph.output(name, ELEMENT.double, flat(printer.column(node)));
  const inputs = Object.entries(printer.columns).filter(([, names]) => names.length > 0);
  return graph.finish(Object.fromEntries(inputs.map(([input, names]) => [input, JSON.stringify(names)])));
}
