// JSON Lines, and one JSON array of objects.
import { InputError } from "../../errors.js";
import { allBytes, type Chunks, textOfLines } from "./bytes.js";
import type { NamedOptions } from "./options.js";
import { type Gathered, GatheredRows } from "./rows.js";

function parse(text: string, place: string): unknown {
  try {
    // Python writes a missing number as a bare NaN.
    const hasNaN = text.includes("NaN");
    return JSON.parse(
      hasNaN ? text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|NaN/g, (token) => (token === "NaN" ? "null" : token)) : text,
    );
  } catch (error) {
    throw new InputError(`${place} is not valid JSON (${(error as Error).message}); give one object on each line`);
  }
}

/** Returns a function that adds objects as rows. A key that a row lacks is an empty cell. */
function objectAdder(rows: GatheredRows, placeOf: (line: number) => string) {
  const places = new Map<string, number>();
  return (objects: readonly unknown[], lines: readonly number[]) => {
    const first = rows.addRows(lines);
    objects.forEach((object, i) => {
      if (typeof object !== "object" || object === null || Array.isArray(object))
        throw new InputError(
          `${placeOf(lines[i])} is not an object; write a row as in {"age": 31, "outcome": "repaid"}`,
        );
      for (const [name, value] of Object.entries(object)) {
        const column = places.get(name) ?? rows.addColumn(name);
        places.set(name, column);
        rows.set(column, first + i, value);
      }
    });
  };
}

export async function* readJsonLines(blocks: Chunks, options: NamedOptions): AsyncGenerator<Gathered> {
  const rows = new GatheredRows(options, "line");
  const placeOf = (line: number) => `${options.name}, line ${line}`;
  const add = objectAdder(rows, placeOf);
  let line = 0;
  for await (const block of blocks) {
    const [objects, lines]: [unknown[], number[]] = [[], []];
    for (const text of textOfLines(block, options.name, line + 1)
      .split("\n")
      .slice(0, -1)) {
      line++;
      if (text.trim() === "") continue;
      objects.push(parse(text, placeOf(line)));
      lines.push(line);
    }
    add(objects, lines);
    yield rows;
  }
}

export async function* readJsonArray(blocks: Chunks, options: NamedOptions): AsyncGenerator<Gathered> {
  const rows = new GatheredRows(options, "row");
  const objects = [parse(textOfLines(await allBytes(blocks), options.name), options.name)].flat();
  objectAdder(rows, (row) => `${options.name}, row ${row}`)(
    objects,
    objects.map((_, i) => i + 1),
  );
  yield rows;
}
