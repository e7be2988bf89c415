// Prints scoring expressions as ONNX nodes. Every value is a column of doubles, with an entry for each row.
import { type Expression, type Level, type Line, type Read, readKey, readName } from "../../encoders/expression.js";
import { ELEMENT, type Graph } from "./onnx-graph.js";
import { levelPlaces } from "./onnx-levels.js";

const isLine = (node: Expression) => node.op === "line";
const OPERATORS: Record<string, string> = { product: "Mul", max: "Max", min: "Min" };

export class OnnxPrinter {
  /** The tensors that `score` nodes stand for. */
  readonly scores: string[] = [];
  private readonly places: Map<string, number>;
  /** Classifiers differ only in their slopes, so they share the rest of their lines. */
  private readonly centred = new Map<string, string>();

  private readonly levels = new Map<string, string>();
  /** The columns of the two inputs. One that has none is left out. */
  readonly columns: Record<"features" | "categories", string[]>;
  private input: string;

  constructor(
    private readonly graph: Graph,
    all: readonly Read[],
  ) {
    const reads = all.filter(({ op }) => op !== "level");
    this.columns = { features: reads.map(readName), categories: all.filter(({ op }) => op === "level").map(readName) };
    const input = reads.length > 0 ? graph.input("features", ELEMENT.double, reads.length) : "";
    if (reads.length < all.length) graph.input("categories", ELEMENT.string, all.length - reads.length);
    this.input = input;
    const markers = reads.map((read) => ((read.op === "number" && read.format?.missing) || []).map(Number));
    for (let k = 0; markers.some((own) => k < own.length); k++) {
      const isMarker = graph.node("Equal", [input, graph.doubles(markers.map((own) => own[k] ?? Number.NaN))]);
      this.input = graph.node("Where", [isMarker, graph.doubles([Number.NaN]), this.input]);
    }
    this.places = new Map(reads.map((read, j) => [readKey(read), j]));
  }

  /** The expressions side by side. */
  matrix(nodes: readonly Expression[]): string {
    const { graph } = this;
    if (nodes.every(isLine))
      return graph.node("Mul", [this.centredLines(nodes), graph.doubles(nodes.map(({ slope }) => slope))]);
    return graph.node("Concat", nodes.map(this.column), { axis: 1 });
  }

  readonly column = (node: Expression): string => {
    const { graph, column } = this;
    switch (node.op) {
      case "constant":
        return graph.doubles([node.value], [1, 1]);
      case "score":
        return this.scores[node.k];
      case "line":
        return this.matrix([node]);
      case "ifMissing":
        return graph.node("Where", [
          graph.node("IsNaN", [column(node.of)]),
          column(node.missing),
          column(node.present),
        ]);
      case "lookup":
        return this.lookup(node.values, node.of.op === "level" ? column(node.of) : this.orZero(column(node.of)));
      case "level":
        return this.level(node);
      case "bin":
        return this.bin(column(node.of), node.edges);
      case "curve":
        return this.curve(column(node.of), node.knots, node.values);
      case "sum":
        return this.sum(node.of);
      case "product":
      case "max":
      case "min":
        return node.of.map(column).reduce((left, right) => graph.node(OPERATORS[node.op], [left, right]));
      case "argmax":
        return graph.node("Cast", [graph.node("ArgMax", [this.matrix(node.of)], { axis: 1 })], { to: ELEMENT.double });
      case "floor":
        return graph.node("Floor", [column(node.of)]);
      case "exp":
        return graph.node("Exp", [column(node.of)]);
      case "reciprocal":
        return graph.node("Div", [graph.doubles([1]), column(node.of)]);
      default:
        return this.gather([node]);
    }
  };

  private level(read: Level): string {
    const { graph } = this;
    const key = JSON.stringify([read.column, read.levels]);
    const cells = () =>
      graph.node("Gather", ["categories", graph.integers([this.columns.categories.indexOf(read.column)])], { axis: 1 });
    const places = this.levels.get(key) ?? levelPlaces(graph, cells(), read);
    this.levels.set(key, places);
    return places;
  }

  /** Both sides of a `Where` are worked out, so even the unused one must look up a place that exists. */
  private orZero(x: string): string {
    const { graph } = this;
    return graph.node("Where", [graph.node("IsNaN", [x]), graph.doubles([0]), x]);
  }

  private gather(reads: readonly Read[]): string {
    const places = reads.map((read) => this.places.get(readKey(read)) as number);
    if (places.length === this.places.size && places.every((place, j) => place === j)) return this.input;
    return this.graph.node("Gather", [this.input, this.graph.integers(places)], { axis: 1 });
  }

  private centredLines(lines: readonly Line[]): string {
    const { graph } = this;
    const key = JSON.stringify(lines.map(({ slope, ...rest }) => rest));
    const known = this.centred.get(key);
    if (known) return known;
    const each = (field: (line: Line) => number) => graph.doubles(lines.map(field));
    const cells = this.gather(lines.map(({ of }) => of));
    let x = graph.node("Where", [graph.node("IsNaN", [cells]), each(({ fill }) => fill), cells]);
    if (lines.some(({ limits }) => limits)) {
      x = graph.node("Max", [x, each(({ limits }) => limits?.[0] ?? -Infinity)]);
      x = graph.node("Min", [x, each(({ limits }) => limits?.[1] ?? Infinity)]);
    }
    const centred = graph.node("Sub", [x, each(({ centre }) => centre)]);
    this.centred.set(key, centred);
    return centred;
  }

  /** All lines make one matrix product. */
  private sum(terms: readonly Expression[]): string {
    const { graph } = this;
    const lines = terms.filter(isLine);
    const parts = terms.filter((term) => !isLine(term)).map(this.column);
    if (lines.length > 0) {
      const slopes = graph.doubles(
        lines.map(({ slope }) => slope),
        [lines.length, 1],
      );
      parts.unshift(graph.node("MatMul", [this.centredLines(lines), slopes]));
    }
    return parts.reduce((left, right) => graph.node("Add", [left, right]));
  }

  private lookup(values: readonly number[], place: string): string {
    const { graph } = this;
    return graph.node("Gather", [graph.doubles(values), graph.node("Cast", [place], { to: ELEMENT.int64 })]);
  }

  private bin(x: string, edges: readonly number[]): string {
    const { graph } = this;
    const passed = graph.node("Cast", [graph.node("GreaterOrEqual", [x, graph.doubles(edges)])], {
      to: ELEMENT.double,
    });
    return graph.node("ReduceSum", [passed, graph.integers([1])]);
  }

  /** In each bin, the value at its lower knot plus the slope times the way from there. The outer bins have slope 0. */
  private curve(x: string, knots: readonly number[], values: readonly number[]): string {
    const { graph } = this;
    const bin = this.bin(x, knots);
    const slopes = knots.slice(1).map((knot, k) => (values[k + 1] - values[k]) / (knot - knots[k]));
    const way = graph.node("Sub", [x, this.lookup([knots[0], ...knots], bin)]);
    const rise = graph.node("Mul", [this.lookup([0, ...slopes, 0], bin), way]);
    return graph.node("Add", [this.lookup([values[0], ...values], bin), rise]);
  }
}
