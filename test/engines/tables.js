// Tables for both engines, made from the row number alone and written as Parquet.
import { DuckDBInstance } from "@duckdb/node-api";

const uniform = (k) => `((CAST(hash(100 * i + ${k}) >> 11 AS DOUBLE) + 0.5) / 2 ** 53)`;
const noise = (k) => `ln(${uniform(k)} / (1 - ${uniform(k)}))`;
const pick = (k, values) => `[${values}][1 + CAST(floor(${uniform(k)} * len([${values}])) AS INTEGER)]`;
const rows = (count, columns) => `(SELECT i, ${columns}, ${noise(99)} AS e FROM range(${count}) AS t(i))`;

export const TABLES = {
  /** Sorted by label, with an id, NULLs, NaNs, dates, weights with zeros, and quotes in names and values. */
  messy: `SELECT i AS id, "in""come", age, "it's", seen, weight, part,
      CASE WHEN ("in""come" - 5e4) / 4e3 + coalesce(age - 40, 0) / 20 * coalesce(part = 'b', false)::INT + ("it's" = 'NA')::INT + e > 0.3
        THEN 'won''t' ELSE 'will' END AS outcome
    FROM ${rows(
      18_000,
      `5e4 + 4e3 * ${noise(1)} AS "in""come",
      CASE WHEN ${uniform(2)} > 0.1 THEN CAST(20 + 50 * ${uniform(3)} ** 2 AS FLOAT) END AS age,
      ${pick(4, `'O''Neil', ' o''neil', '"); DROP TABLE t; --', 'NA', '__proto__'`)} AS "it's",
      CASE WHEN ${uniform(5)} > 0.05 THEN DATE '2020-01-01' + CAST(900 * ${uniform(6)} AS INTEGER) END AS seen,
      ${pick(7, "0, 0.5, 1, 1, 3")}::DOUBLE AS weight, ${pick(8, "'a', 'b', 'b', NULL")} AS part`,
    )} ORDER BY outcome`,
  /** Only 48 distinct rows. */
  repeated: `SELECT a, b, c, a - b + c + e > 0 AS label
    FROM ${rows(20_000, `floor(3 * ${uniform(1)}) AS a, floor(4 * ${uniform(2)}) AS b, floor(2 * ${uniform(3)}) AS c`)}`,
  /** One flag decides, so most rows tie at the kink although they are distinct. */
  tied: `SELECT a, b, c, (5 * a - 2.5 + 0.2 * b + e > 0)::INT AS label
    FROM ${rows(20_000, `floor(2 * ${uniform(1)}) AS a, ${noise(2)} AS b, ${noise(3)} AS c`)}`,
  /** The classes overlap so much that w = 0 minimises the hinge. */
  overlapping: `SELECT a, b, (0.3 * a + e > 3)::INT AS label FROM ${rows(20_000, `${noise(1)} AS a, ${noise(2)} AS b`)}`,
  /** A sample is likely to miss every value of two columns. */
  rare: `SELECT a, CASE WHEN i % 10000 < 2 THEN b END AS b, CASE WHEN i = 777 THEN 'x' END AS c, NULL::DOUBLE AS d,
      (a + e > 0)::INT AS label
    FROM ${rows(60_000, `${noise(1)} AS a, ${noise(2)} AS b`)}`,
  /** Amounts far from 0 with a heavy tail, and counts for an exposure that is sometimes 0. */
  amounts: `SELECT a, b, kind, years, 1e6 + 300 * a - 100 * coalesce(b, 2) + 500 * (kind = 'x')::INT + 200 * e * (1 + abs(a)) AS price,
      exp(0.3 * a + 0.4 * e) AS size, CASE WHEN years > 0 THEN floor(years * exp(0.4 * a + 0.5 * e)) ELSE 0 END AS claims,
      CASE WHEN sin(2 * a) + a * coalesce(b, 0) / 2 + (kind = 'x')::INT + e / 2 > 0 THEN 'yes' ELSE 'no' END AS bent
    FROM ${rows(
      16_000,
      `${noise(1)} AS a, CASE WHEN ${uniform(5)} > 0.1 THEN ${noise(2)} END AS b, ${pick(3, "'x', 'y', 'z'")} AS kind,
      ${pick(4, "0, 0.5, 1, 1, 2.5")}::DOUBLE AS years`,
    )}`,
  three: `SELECT a, b, CASE WHEN a + e > 2 THEN 7 WHEN b - 100 + e > 0 THEN 8 ELSE 9 END AS label
    FROM ${rows(12_000, `${noise(1)} AS a, 100 + ${noise(2)} AS b`)}`,
};

const connection = await (await DuckDBInstance.create()).connect();

export const query = async (sql) => (await connection.runAndReadAll(sql)).getColumnsObjectJS();

export const duckdb = {
  run: async (setup, sql) => (await connection.runAndReadAll(`${setup};\n${sql}`)).getRowObjectsJS(),
};

export async function write(select, path) {
  await connection.run(`COPY (${select}) TO '${path}'`);
  return path;
}
