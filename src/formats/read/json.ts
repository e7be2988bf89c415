// JSON Lines, and one JSON array of objects.
import { InputError } from "../../errors.js";
import { eachField } from "../../table/fields.js";
import { checkColumnCount, checkDensity, gatherFields, isRow } from "../../table/from-values.js";
import { allBytes, type Chunks, textOfLines } from "./bytes.js";
import type { NamedOptions } from "./options.js";
import { type Gathered, GatheredRows } from "./rows.js";

const NEEDS_CARE = /[:,[]\s*-?(?:NaN|Infinity|\d{16})/;
const TOKEN = /"[^"\\]*(?:\\.[^"\\]*)*"|NaN|-?Infinity|-?\d[\d.eE+-]*/g;

/** Python writes a missing number as a bare NaN, and a long id must not pass through a double. */
function careful(token: string): string {
  if (token === "NaN") return "null";
  return /^-?(?:Infinity|\d+)$/.test(token) && !Number.isSafeInteger(Number(token)) ? `"${token}"` : token;
}

function parse(text: string, place: string): unknown {
  try {
    return JSON.parse(NEEDS_CARE.test(text) ? text.replace(TOKEN, careful) : text);
  } catch (error) {
    const cause = (error as Error).message.replace(/\s+/g, " ");
    throw new InputError(
      `${place} is not valid JSON (${cause}); give an object on each line, or one array of objects`,
      { code: "data" },
    );
  }
}

/** Returns a function that adds objects as rows. A key that a row lacks is an empty cell. */
function objectAdder(rows: GatheredRows, source: string, unit: string) {
  const places = new Map<string, number>();
  const names = new Set<string>();
  let filled = 0;
  return (objects: readonly unknown[], lines: readonly number[]) => {
    if (!objects.every(isRow))
      throw new InputError(
        `${source}, ${unit} ${lines[objects.findIndex((row) => !isRow(row))]} is not an object; ` +
          'write a row as in {"age": 31, "outcome": "repaid"}',
        { code: "data" },
      );
    // Rows that each bring new keys would fill memory with empty cells, so the columns are counted first.
    filled = (rows.count > 0 ? filled : 0) + gatherFields(objects, names);
    checkColumnCount(names.size, source);
    checkDensity(rows.count + objects.length, names.size, filled, source);
    for (const name of names) if (!places.has(name)) places.set(name, rows.addColumn(name));
    const first = rows.addRows(lines);
    for (const [i, object] of objects.entries())
      eachField(object, (name, value) => rows.set(places.get(name) as number, first + i, value));
  };
}

export async function* readJsonLines(blocks: Chunks, options: NamedOptions): AsyncGenerator<Gathered> {
  const rows = new GatheredRows(options, "line", { keyed: true });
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
  const rows = new GatheredRows(options, "row", { keyed: true });
  const objects = [parse(textOfLines(await allBytes(blocks), options.name), options.name)].flat();
  const add = objectAdder(rows, options.name, "row");
  const numbers = objects.map((_, i) => i + 1);
  add(objects, numbers);
  yield rows;
}
