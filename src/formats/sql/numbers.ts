// A column read as numbers, from the pattern and the format that table/number-column.ts reads it by.
import type { Amount } from "../../encoders/expression.js";
import { BOOLEAN_KEYS } from "../../encoders/levels.js";
import type { NumberFormat } from "../../table/formats.js";
import { unitKey } from "../../table/number-column.js";
import { CURRENCY, type DecimalMark, numberPattern, plainNumber, SIGNS } from "../../table/numbers.js";
import { cellFailure, isAmong, isMissing, isText, type SqlColumn, TEXT, withText } from "./cells.js";
import type { Dialect, EngineDialect, Regexes } from "./dialects/dialect.js";
import { asDouble, asText, sqlDouble, sqlText } from "./syntax.js";

const COMPLAINT = "is not a finite number like the others";

/** The units that a cell may have: a test of the one that was found, and their characters. */
interface Units {
  readonly characters: string;
  allow(found: string, regexes: Regexes): string;
}

/** The spellings that `unitKey` takes for this unit. */
function spellingsOf(unit: string): Units {
  const key = unitKey(unit);
  const allow = (found: string) =>
    unit.length > 2 ? isAmong(`lower(${found})`, ["", key, `${key}s`, `${key}.`]) : isAmong(found, ["", unit]);
  return { characters: unit, allow };
}

const USUAL_UNITS: Units = {
  characters: `%${CURRENCY.match(/\p{Sc}/gu)?.join("")}`,
  allow: (found, { matches }) => matches(found, `^(?:%|${CURRENCY})?$`),
};

/** `parseAmount`, or NULL. */
function parsedAmount(decimal: DecimalMark, units: Units | undefined, regexes: Regexes): string {
  return regexes.withGroups(TEXT, numberPattern(decimal, units !== undefined), 7, (group) => {
    const [opening, before, inner, digits, exponent, after, closing] = [1, 2, 3, 4, 5, 6, 7].map(group);
    const [sign, found] = [`${opening} || ${inner} || ${closing}`, `${before} || ${after}`];
    const isAmount = [
      regexes.matches(`${digits} || ${closing}`, "[.,]|\\d\\)?$"),
      ...(units ? [units.allow(found, regexes)] : []),
    ];
    const bare = regexes.without(digits, `[^0-9${decimal}]`);
    const given = `coalesce(CAST(nullif(substr(${exponent}, 2), '') AS INTEGER), 0)`;
    const power = units?.characters.includes("%")
      ? `'e' || ${asText(`${given} - CASE ${found} WHEN '%' THEN 2 ELSE 0 END`)}`
      : exponent;
    const size = asDouble(`${decimal === "," ? `replace(${bare}, ',', '.')` : bare} || ${power}`);
    const factor = `CASE WHEN ${isAmong(sign, SIGNS.positive)} THEN 1 WHEN ${isAmong(sign, SIGNS.negative)} THEN -1 END`;
    return `CASE WHEN ${isAmount.join(" AND ")} THEN ${factor} * ${size} END`;
  });
}

const swapMarks = (text: string) => `replace(replace(replace(${text}, '.', '_'), ',', '.'), '_', ',')`;

/** Without regular expressions: a plain number, with the column's unit and with thousands in groups of three. Or NULL. */
function strippedAmount(decimal: DecimalMark, units: Units | undefined, dialect: Dialect): string {
  const unit = units?.characters;
  const bare = unit ? `trim(replace(${TEXT}, ${sqlText(`-${unit}`)}, '-'), ${sqlText(`${unit} \u00a0`)})` : TEXT;
  const digits = "replace(_a, ',', '')";
  const regrouped = `printf('%,d', ${digits}) || ltrim(${digits}, '-0123456789')`;
  const value = dialect.plainNumber(
    unit?.includes("%") ? `(${digits} || CASE WHEN ${TEXT} GLOB '*%' THEN 'e-2' ELSE '' END)` : digits,
  );
  const body = `CASE WHEN _a IN (${digits}, ${regrouped}) THEN ${value} END`;
  return dialect.bind("_a", decimal === "," ? swapMarks(bare) : bare, body);
}

const amountInText = (decimal: DecimalMark, units: Units | undefined, dialect: Dialect) =>
  dialect.regexes ? parsedAmount(decimal, units, dialect.regexes) : strippedAmount(decimal, units, dialect);

/** `parseNumber` under either mark, or NULL. */
export const numberInText = (dialect: Dialect) =>
  `coalesce(${amountInText(".", USUAL_UNITS, dialect)}, ${amountInText(",", USUAL_UNITS, dialect)})`;

/** The value of a cell that the engine's own cast can read, or NULL. Most cells are such, and need nothing slower. */
function castNumber(column: SqlColumn, { decimal, unit, fractions }: NumberFormat, dialect: Dialect): string {
  const { sql } = column;
  const plain = dialect.plainNumber(sql);
  if (decimal !== "," && !(unit === "%" && fractions)) return plain;
  let ofText = decimal === "," ? dialect.plainNumber(swapMarks(asText(sql))) : plain;
  if (unit === "%" && fractions) {
    const failure = cellFailure(column, dialect, "stands among percentages; write it with %", asText("_v"));
    ofText = dialect.bind("_v", ofText, `CASE WHEN abs(_v) > 1 THEN ${failure} ELSE _v END`);
  }
  return `CASE WHEN ${isText(column, dialect)} THEN ${ofText} ELSE ${plain} END`;
}

type NumberRead = Extract<Amount, { op: "number" }>;

function anyNumber(column: SqlColumn, { format = {}, binary }: NumberRead, dialect: Dialect): string {
  const { sql, type } = column;
  if (type === "integer" || type === "decimal") return asDouble(sql);
  if (type === "float") {
    const failure = cellFailure(column, dialect, COMPLAINT, asText(sql));
    return `CASE WHEN ${dialect.isFinite(sql)} THEN ${asDouble(sql)} WHEN lower(${asText(sql)}) NOT LIKE '%nan' THEN ${failure} END`;
  }
  const parsed = amountInText(format.decimal ?? ".", format.unit ? spellingsOf(format.unit) : undefined, dialect);
  const truths = BOOLEAN_KEYS.map((keys, value) => `WHEN ${isAmong(`lower(${TEXT})`, keys)} THEN ${value}e0`);
  const amount = binary ? `CASE ${truths.join(" ")} ELSE ${parsed} END` : parsed;
  const checked = `CASE WHEN ${dialect.isFinite("_v")} THEN _v ELSE ${cellFailure(column, dialect, COMPLAINT)} END`;
  // A typed NaN may be spelt with a sign.
  const orSignedNaN = type ? "" : ` OR (${TEXT} = '-nan' AND NOT ${isText(column, dialect)})`;
  const spelt = `CASE WHEN NOT (${isMissing(TEXT, format.missing)}${orSignedNaN}) THEN ${dialect.bind("_v", amount, checked)} END`;
  return `coalesce(${castNumber(column, format, dialect)}, ${withText(column, dialect, spelt)})`;
}

/** Whether a cell is a number under only one of the two decimal marks. */
export function provesMark(column: SqlColumn, dialect: EngineDialect): string {
  const { matches } = dialect.regexes;
  const test = `${matches(TEXT, numberPattern("."))} <> ${matches(TEXT, numberPattern(","))}`;
  return `CASE WHEN ${matches(column.sql, "[.,]")} THEN ${withText(column, dialect, test)} END`;
}

/** NULL stands for a missing value. A cell that is no finite number fails the query. */
export function numberOf(column: SqlColumn, read: NumberRead, dialect: Dialect): string {
  const markers = (read.format?.missing ?? []).map((marker) => plainNumber(marker)).filter(Number.isFinite);
  const value = anyNumber(column, read, dialect);
  if (markers.length === 0) return value;
  return dialect.bind("_v", value, `CASE WHEN _v NOT IN (${markers.map(sqlDouble).join(", ")}) THEN _v END`);
}
