// `monitor`, by one scan in an engine.
import { constant, type Expression, type Read, sumOf } from "../encoders/expression.js";
import { isAmount, readOf } from "../encoders/values.js";
import { sqlOf } from "../formats/sql/expression.js";
import { readCell, scoredRows } from "../formats/sql/scoring.js";
import { select, sqlDouble } from "../formats/sql/syntax.js";
import { watchedBy } from "../model/drift/cells.js";
import { type Monitoring, monitoringOf } from "../model/drift/monitor.js";
import { emptyTally } from "../model/drift/tally.js";
import type { Model } from "../model/model.js";
import { type EngineSource, withTable } from "./remote-table.js";
import { scoringIn } from "./scoring.js";

/** An aggregate, and what to do with its value. */
type Measure = readonly [sql: string, record: (value: unknown) => void];

const entriesOf = (json: unknown) => Object.entries<number>(JSON.parse(String(json ?? "{}")) ?? {});

/** `monitor`, for a table that stays in DuckDB or Trino. */
export function monitorInEngine(
  { data }: Model,
  source: EngineSource,
  { signal }: { readonly signal?: AbortSignal } = {},
): Promise<Monitoring> {
  return withTable(source, { signal }, async (table) => {
    const scoring = await scoringIn(table, data, { allowDrift: true });
    const { dialect } = scoring;
    const tally = emptyTally(data);
    const binOf = (of: Expression, edges: readonly number[], name = "") =>
      sqlOf({ op: "bin", of, edges }, { dialect, nameOf: () => name });
    const histogram = (bin: string, record: (bin: number, count: number) => void): Measure => [
      dialect.counts(bin),
      (json) => {
        for (const [key, count] of entriesOf(json)) record(Number(key), count);
      },
    ];

    const reads: Read[] = [];
    const measures = watchedBy(data).flatMap(({ input, reference }, j): Measure[] => {
      const [x, own] = [`k${j}`, tally.columns[j]];
      const add = (bin: number, count: number) => {
        if (bin < 0) own.missing += count;
        else own.counts[bin] += count;
      };
      if (!isAmount(input)) {
        const known = "levels" in input ? input.levels : [];
        // The empty cell is told from an unseen level, whether or not training had any.
        const levels = known[0] === "" ? known : [...known, ""];
        reads.push({ op: "level", column: input.column, levels });
        return [
          histogram(x, (place, count) => add(place === 0 ? known.length : levels[place - 1] ? place - 1 : -1, count)),
        ];
      }
      reads.push(readOf(input));
      const [low, high] = (reference?.range ?? [-Number.MAX_VALUE, Number.MAX_VALUE]).map(sqlDouble);
      const total = (field: "outside" | "sum", value: string): Measure => [
        `sum(${value})`,
        (found) => {
          own[field] = Number(found ?? 0);
        },
      ];
      return [
        histogram(`CASE WHEN ${x} IS NULL THEN -1 ELSE ${binOf(reads[j], reference?.edges ?? [], x)} END`, add),
        total("outside", `CASE WHEN ${x} < ${low} OR ${x} > ${high} THEN 1e0 ELSE 0e0 END`),
        total("sum", x),
      ];
    });
    const scores = data.classifiers.map((_, k) => sumOf({ op: "score", k }, constant(data.decision?.shifts[k] ?? 0)));
    const top: Expression = scores.length === 1 ? scores[0] : { op: "max", of: scores };
    const topSql = sqlOf(top, { dialect, nameOf: () => "" });
    const scoreBin = binOf({ op: "number", column: "" }, data.reference?.score?.edges ?? [], "highest");
    measures.push(histogram(scoreBin, (bin, count) => tally.scores.fill(count, bin, bin + 1)));

    const carried = reads.map((read) => readCell(scoring.adapted(read), scoring));
    const list = ["count(*)", ...measures.map(([sql]) => sql)];
    const from = `(SELECT *, ${topSql} AS highest FROM scored)`;
    const [[rows, ...values]] = await table.scan(`${scoredRows(data, { ...scoring, carried })}\n${select(list, from)}`);
    tally.rows = Number(rows);
    for (const [k, [, record]] of measures.entries()) record(values[k]);
    return monitoringOf(data, tally);
  });
}
