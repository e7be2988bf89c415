// JSON Lines, and one JSON array of objects.
import { InputError } from "../../errors.js";
import { checkColumnCount } from "../../table/from-values.js";
import { allBytes, type Chunks, textOfLines } from "./bytes.js";
import type { NamedOptions } from "./options.js";
import { type Gathered, GatheredRows, MAX_CELLS, tooLarge } from "./rows.js";

function parse(text: string, place: string): unknown {
  try {
    // Python writes a missing number as a bare NaN.
    const hasNaN = text.includes("NaN");
    return JSON.parse(
      hasNaN ? text.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|NaN/g, (token) => (token === "NaN" ? "null" : token)) : text,
    );
  } catch (error) {
    const cause = (error as Error).message.replace(/\s+/g, " ");
    throw new InputError(`${place} is not valid JSON (${cause}); give an object on each line, or one array of objects`);
  }
}

/** Returns a function that adds objects as rows. A key that a row lacks is an empty cell. */
function objectAdder(rows: GatheredRows, source: string, unit: string) {
  const places = new Map<string, number>();
  return (objects: readonly unknown[], lines: readonly number[]) => {
    // Rows that each bring new keys would fill memory with empty cells, so the columns are counted first.
    for (const object of objects)
      if (typeof object === "object" && !Array.isArray(object))
        for (const name in object) if (!places.has(name)) places.set(name, -1);
    checkColumnCount(places.size, source);
    if (places.size * (rows.count + objects.length) > MAX_CELLS) throw tooLarge(source);
    for (const [name, column] of places) if (column < 0) places.set(name, rows.addColumn(name));
    const first = rows.addRows(lines);
    objects.forEach((object, i) => {
      if (typeof object !== "object" || object === null || Array.isArray(object))
        throw new InputError(
          `${source}, ${unit} ${lines[i]} is not an object; write a row as in {"age": 31, "outcome": "repaid"}`,
        );
      for (const [name, value] of Object.entries(object)) rows.set(places.get(name) as number, first + i, value);
    });
  };
}

export async function* readJsonLines(blocks: Chunks, options: NamedOptions): AsyncGenerator<Gathered> {
  const rows = new GatheredRows(options, "line");
  const add = objectAdder(rows, options.name, "line");
  let line = 0;
  for await (const block of blocks) {
    const [objects, lines]: [unknown[], number[]] = [[], []];
    for (const text of textOfLines(block, options.name, line + 1)
      .split("\n")
      .slice(0, -1)) {
      line++;
      if (text.trim() === "") continue;
      objects.push(parse(text, `${options.name}, line ${line}`));
      lines.push(line);
    }
    add(objects, lines);
    yield rows;
  }
}

export async function* readJsonArray(blocks: Chunks, options: NamedOptions): AsyncGenerator<Gathered> {
  const rows = new GatheredRows(options, "row");
  const objects = [parse(textOfLines(await allBytes(blocks), options.name), options.name)].flat();
  const add = objectAdder(rows, options.name, "row");
  const numbers = objects.map((_, i) => i + 1);
  add(objects, numbers);
  yield rows;
}
