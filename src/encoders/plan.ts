// Decides once, from all of its cells, what each column is: numbers, dates, categories, text, vectors, or nothing to learn from.
import type { Wording } from "../errors.js";
import { categoriesOf } from "../table/cells.js";
import { dateFormatOf } from "../table/date-column.js";
import type { DateOrder } from "../table/dates.js";
import { kindOf } from "../table/kinds.js";
import { numberFormatOf } from "../table/number-column.js";
import type { Column, Table } from "../table/table.js";
import { vectorLengthOf } from "../table/vectors.js";
import { checkLevelCount } from "./category.js";
import { isFreeText } from "./free-text.js";
import { areKeys, distinctness, isNamedAsCode, MOST_CODES, numberIdReason, textIdReason } from "./ids.js";
import { truthOf } from "./levels.js";
import type { NumberPlan } from "./number.js";
import { codesBeyond, extentOf, limitsOf } from "./outliers.js";
import type { ColumnPlan, Scalar } from "./registry.js";
import { type AmountPlan, valuesOf } from "./values.js";

export interface Ignored {
  readonly column: string;
  readonly reason: string;
}

export interface PlanOptions {
  readonly dateOrder?: DateOrder;
  readonly scale?: "standard" | "none";
  /** The kind that the user named. */
  readonly kind?: "number" | "category" | "text";
  /** Rows of weight 0 have no say in which cells are outliers. */
  readonly weights?: Float64Array;
}

const remedy: Wording = (option) =>
  `correct the cell or leave it empty, or name the column in ${option("categorical")} or ${option("ignore")}`;

/** The values that outliers are looked for among. */
function candidates(table: Table, plan: AmountPlan, { scale, weights }: PlanOptions): Float64Array {
  if (scale === "none") return new Float64Array(0);
  const values = valuesOf(table, plan);
  return weights ? values.filter((_, row) => weights[row] > 0) : values;
}

function withLimits<Plan extends AmountPlan>(table: Table, plan: Plan, options: PlanOptions): Plan {
  const limits = limitsOf(candidates(table, plan, options));
  return limits ? { ...plan, limits } : plan;
}

/** An outlier that recurs is a code, such as 999999 for "unknown". It is read as missing, and that is learned from. */
function withoutOutliers(table: Table, given: NumberPlan, options: PlanOptions): NumberPlan {
  const plan = withLimits(table, given, options);
  const codes = plan.limits ? codesBeyond(candidates(table, plan, options), plan.limits) : [];
  if (codes.length === 0) return plan;
  const missing = [...(given.format?.missing ?? []), ...codes.map(String)];
  return withLimits(table, { ...given, format: { ...given.format, missing }, indicator: true }, options);
}

function planNumbers(table: Table, column: Column, options: PlanOptions): ColumnPlan | Ignored {
  const { name } = column;
  const plan = { column: name, kind: "number", format: numberFormatOf(table, name, remedy) } as const;
  const values = valuesOf(table, plan);
  const reason = options.kind ? undefined : numberIdReason(column, values);
  if (reason) return { column: name, reason };
  const { low, high } = extentOf(values);
  const binary = low >= 0 && high === 1 && values.every((value) => !(value > 0 && value < 1));
  if (binary) return { ...plan, binary };
  if (!options.kind && areKeys(name, values)) return { column: name, kind: "category" };
  return withoutOutliers(table, plan, options);
}

const areBooleans = ({ numbers, words }: Column) =>
  words.length > 0 && words.every((word) => truthOf(word) >= 0) && numbers.every((value) => !value || value === 1);

export function planColumn(table: Table, column: Column, options: PlanOptions = {}): ColumnPlan | Ignored {
  const { name } = column;
  if (options.kind === "category" || options.kind === "text") return { column: name, kind: options.kind };
  const length = vectorLengthOf(column);
  if (length === 0) return { column: name, reason: "lists of different lengths" };
  if (length) return { column: name, kind: "vector", length };
  if (!options.kind && areBooleans(column)) return { column: name, kind: "category" };
  const kind = options.kind ?? kindOf(table, name);
  if (kind === "empty") return { column: name, reason: "empty" };
  if (kind === "number") return planNumbers(table, column, options);
  if (kind === "date")
    return withLimits(table, { column: name, kind, format: dateFormatOf(table, name, options.dateOrder) }, options);

  const categories = categoriesOf(table, name);
  const { distinct, filled } = distinctness(categories);
  if (kind === "digits" && filled >= 10 && distinct > Math.min(MOST_CODES, filled / 2)) {
    // Files of fixed widths pad their amounts too, but never past the digits of a double.
    const isCode = isNamedAsCode(name) || column.words.some((word) => /[1-9]\d{15}/.test(word));
    return isCode ? { column: name, reason: "an id: zero-padded numbers" } : planNumbers(table, column, options);
  }
  if (isFreeText(name, categories)) return { column: name, kind: "text" };
  const reason = textIdReason(name, categories);
  if (reason) return { column: name, reason };
  checkLevelCount(name, categories.levels.length);
  return { column: name, kind: "category" };
}

/** `planColumn`, for a table in an engine. */
export function planScalar(table: Table, column: Column, options?: PlanOptions): Scalar<ColumnPlan> | Ignored {
  const plan = planColumn(table, column, options);
  if ("reason" in plan || plan.kind === "number" || plan.kind === "date" || plan.kind === "category") return plan;
  const cells = plan.kind === "text" ? "free text" : `${plan.kind}s`;
  return { column: plan.column, reason: `a column of ${cells}, which only a fit in memory learns from` };
}
