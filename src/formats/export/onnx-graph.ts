// Writes an ONNX graph. The field numbers are those of onnx.proto.
import { PbfWriter } from "pbf";

export const ELEMENT = { int64: 7, string: 8, bool: 9, double: 11 } as const;
type Element = (typeof ELEMENT)[keyof typeof ELEMENT];
type Field = readonly [number: number, value: number | string | Uint8Array];

const [IR_VERSION, OPSET, INT_ATTRIBUTE, STRING_ATTRIBUTE] = [9, 20, 2, 3];

function message(...fields: readonly Field[]): Uint8Array {
  const out = new PbfWriter();
  for (const [number, value] of fields)
    if (typeof value === "number") out.writeVarintField(number, value);
    else if (typeof value === "string") out.writeStringField(number, value);
    else out.writeBytesField(number, value);
  return out.finish();
}

const repeated = (number: number, values: readonly Field[1][]) => values.map((value): Field => [number, value]);

/** A tensor with one entry, or with `width` entries, for each row. */
function described(name: string, element: Element, width?: number): Uint8Array {
  const dimensions = [message([2, "rows"]), ...(width === undefined ? [] : [message([1, width])])];
  return message([1, name], [2, message([1, message([1, element], [2, message(...repeated(1, dimensions))])])]);
}

/** Each method returns the name of the tensor that it adds. */
export class Graph {
  private readonly fields: Field[] = [[2, "risksvm"]];

  input(name: string, element: Element, width: number): string {
    this.fields.push([11, described(name, element, width)]);
    return name;
  }

  output(name: string, element: Element, tensor: string): void {
    this.fields.push([1, message([1, tensor], [2, name], [4, "Identity"])], [12, described(name, element)]);
  }

  doubles(values: ArrayLike<number>, shape = [values.length]): string {
    return this.constant(ELEMENT.double, shape, [[9, new Uint8Array(Float64Array.from(values).buffer)]]);
  }

  integers(values: readonly number[]): string {
    return this.constant(
      ELEMENT.int64,
      [values.length],
      [[9, new Uint8Array(BigInt64Array.from(values, BigInt).buffer)]],
    );
  }

  strings(values: readonly string[]): string {
    return this.constant(ELEMENT.string, [values.length], repeated(6, values));
  }

  node(operator: string, inputs: readonly string[], attributes: Record<string, number | string> = {}): string {
    const name = `t${this.fields.length}`;
    const settings = Object.entries(attributes).map(([key, value]) =>
      typeof value === "number"
        ? message([1, key], [3, value], [20, INT_ATTRIBUTE])
        : message([1, key], [4, value], [20, STRING_ATTRIBUTE]),
    );
    this.fields.push([1, message(...repeated(1, inputs), [2, name], [4, operator], ...repeated(5, settings))]);
    return name;
  }

  finish(metadata: Record<string, string>): Uint8Array {
    const entries = Object.entries(metadata).map(([key, value]) => message([1, key], [2, value]));
    return message(
      [1, IR_VERSION],
      [2, "risksvm"],
      [7, message(...this.fields)],
      [8, message([2, OPSET])],
      ...repeated(14, entries),
    );
  }

  private constant(element: Element, shape: readonly number[], data: readonly Field[]): string {
    const name = `t${this.fields.length}`;
    this.fields.push([5, message(...repeated(1, shape), [2, element], [8, name], ...data)]);
    return name;
  }
}
