// A model as ONNX, in float64 throughout. The ai.onnx.ml operators would round to float32.

import { preparedColumns } from "../../encoders/preparation.js";
import type { KernelData } from "../../model/kernel-data.js";
import type { Classifier, ModelData } from "../../model/model-data.js";
import { ELEMENT, Graph } from "./onnx-graph.js";
import { numericFeatures } from "./parts.js";
import { denseRows } from "./standalone.js";

/** k(x, z) for each row x and each support row z. */
function kernelMatrix(graph: Graph, x: string, { kernel, supportRows }: KernelData): string {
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

function scoreColumn(graph: Graph, x: string, classifier: Classifier): string {
  const [inputs, w] =
    "kernel" in classifier ? [kernelMatrix(graph, x, classifier), classifier.coefficients] : [x, classifier.w];
  return graph.node("Sub", [
    graph.node("MatMul", [inputs, graph.doubles(w, [w.length, 1])]),
    graph.doubles([classifier.b]),
  ]);
}

/** The input `features` is a matrix in original units, with NaN for a missing value. */
export function toOnnx(model: ModelData): Uint8Array {
  const { preparation, calibration, label } = model;
  const fills = numericFeatures(model, "onnx").map(({ fill }) => fill);
  const columns = preparedColumns(preparation);
  const graph = new Graph();
  const input = graph.input("features", columns.length);
  const centred = graph.node("Sub", [input, graph.doubles(columns.map(({ centre }) => centre))]);
  const scaled = graph.node("Div", [centred, graph.doubles(columns.map(({ scale }) => scale))]);
  const filling = graph.doubles(columns.map(({ centre, scale }, j) => ((fills[j] ?? 0) - centre) / scale));
  const x = graph.node("Where", [graph.node("IsNaN", [input]), filling, scaled]);

  const each = model.classifiers.map((one) => scoreColumn(graph, x, one));
  const binary = each.length === 1;
  const scores = graph.node("Concat", each, { axis: 1 });
  const largest = (tensor: string) => graph.node("ReduceMax", [tensor, graph.integers([1])], { keepdims: 0 });
  const score = largest(scores);
  const place = binary
    ? graph.node("Cast", [graph.node("GreaterOrEqual", [score, graph.doubles([0])])], { to: ELEMENT.int64 })
    : graph.node("ArgMax", [scores], { axis: 1, keepdims: 0 });
  const whole = label.classes.every(Number.isSafeInteger);
  const labels = whole ? graph.integers(label.classes as number[]) : graph.strings(label.classes.map(String));
  graph.output("prediction", whole ? ELEMENT.int64 : ELEMENT.string, graph.node("Gather", [labels, place]));
  graph.output("score", ELEMENT.double, score);

  if (calibration) {
    const sloped = graph.node("Mul", [binary ? score : scores, graph.doubles([calibration.slope])]);
    const probability = binary
      ? graph.node("Sigmoid", [graph.node("Add", [sloped, graph.doubles([calibration.offset])])])
      : largest(graph.node("Softmax", [sloped], { axis: 1 }));
    graph.output("probability", ELEMENT.double, probability);
  }
  return graph.finish({ features: JSON.stringify(columns.map(({ name }) => name)) });
}
