// The functions that train, as programs call them: on rows that may still be arriving, and with types that follow
// from those rows.
import { describeValue, InputError } from "./errors.js";

import type { Model } from "./model/model.js";
import { fit as fitTable } from "./selection/fit.js";
import { type TuneOptions as AnyTuneOptions, tune as tuneTable } from "./selection/tuning/tune.js";
import { type PathOptions as AnyPathOptions, type Path, path as pathOfTable } from "./selection/validation/path.js";
import { type Validation, validate as validateTable } from "./selection/validation/validate.js";
import type { ArrowTable } from "./table/arrow.js";
import type { Cell, TableLike } from "./table/from-values.js";
import type { Table } from "./table/table.js";
import type { MeanBound, RiskCap } from "./tasks/decision/options.js";
import type { Label } from "./tasks/labels.js";
import type { FitOptions as AnyFitOptions } from "./tasks/options.js";
import type { TaskName } from "./tasks/predictions.js";
import type { OptionOfPreset, PresetName, PresetOption, TaskOfPreset } from "./tasks/presets.js";

/** A table to learn from. An async iterable gives rows, or arrays of rows. */
export type TrainingRows<Row> =
  | Table
  | ArrowTable
  | Iterable<Row>
  | AsyncIterable<Row | readonly Row[]>
  | { readonly [Name in keyof Row]: ArrayLike<Row[Name]> };

type Leaf = Cell | ArrayLike<unknown> | { toJSON(): unknown };

/** The keys of a row and the paths of its nested fields, as deep as tables go. A `Table` has none that types know. */
type Paths<Row, Depth extends unknown[] = []> = Row extends Leaf | Record<"rowCount" | "columns", unknown>
  ? never
  : Depth["length"] extends 5
    ? never
    : { [Key in keyof Row & (string | number)]: `${Key}` | `${Key}.${Paths<Row[Key], [...Depth, 0]>}` }[keyof Row &
        (string | number)];

/** Any text, if the type of the rows does not tell. */
export type ColumnName<Row> = [Paths<Row>] extends [never] ? string : Paths<Row> & string;

type CellAt<Row, Name> = Row extends unknown
  ? Name extends keyof Row
    ? Row[Name]
    : Name extends `${infer Key extends keyof Row & string}.${infer Rest}`
      ? CellAt<Row[Key], Rest>
      : never
  : never;

/** A bigint comes back as a number if one can hold it, and else as its digits. */
type AsLabel<Value> = Value extends Label ? Value : Value extends null | undefined ? never : Label;

/** Without a name, the label is the column called label, or else whichever comes last. */
type LabelOf<Row, Name> = AsLabel<
  CellAt<Row, ColumnName<Row> extends Name ? (Row extends { label: unknown } ? "label" : Name) : Name>
>;

type Predicted<Row, Name, Task> = [Task] extends ["regression"]
  ? number
  : [Task] extends ["anomaly"]
    ? "anomaly" | "normal"
    : [LabelOf<Row, Name>] extends [never]
      ? Label
      : LabelOf<Row, Name>;

type ColumnOptions<Name extends string> = {
  readonly [Option in "label" | "weights" | "exposure" | "group" | "time" | "worstGroup"]?: Name;
} & {
  readonly [Option in "features" | "ignore" | "categorical" | "numeric" | "text"]?: readonly Name[];
} & {
  readonly means?: readonly (MeanBound & { readonly column: Name })[];
  readonly noise?: { readonly [Column in Name]?: number };
  readonly signs?: { readonly [Column in Name]?: 1 | -1 };
  readonly maxGap?: { readonly [Column in Name]?: number };
  readonly maxRisk?: readonly (RiskCap & { readonly column: Name })[];
  readonly bounds?: { readonly [Column in Name]?: { readonly min?: number; readonly max?: number } };
};

type Without<Option extends string> = { readonly [Name in Option]?: undefined };

/** A spec is the whole model, and a preset takes only its own numbers. */
type OneModel =
  | Without<"preset" | PresetOption | "norm" | "intercept">
  | {
      [Name in PresetName]: Without<"spec" | Exclude<PresetOption, OptionOfPreset<Name>>> & { readonly preset?: Name };
    }[PresetName];

type For<Options, Row> = Omit<Options, keyof ColumnOptions<string>> & ColumnOptions<ColumnName<Row>> & OneModel;

export type FitOptions<Row = object> = For<AnyFitOptions, Row>;
export type TuneOptions<Row = object> = For<AnyTuneOptions, Row>;
export type PathOptions<Row = object> = For<AnyPathOptions, Row>;

/** The task that is named, or else that of the preset. */
type TaskOf<Task, Preset extends PresetName> = TaskName extends Task ? TaskOfPreset<Preset> : Task;

/** Where the label and the task are inferred from. */
interface Target<Name, Task, Preset = PresetName> {
  readonly preset?: Preset;
  readonly label?: Name;
  readonly task?: Task;
}

async function arrived<Row>(rows: TrainingRows<Row>, options: { signal?: AbortSignal } = {}): Promise<TableLike> {
  if (Object(options) !== options)
    throw new InputError(`options is ${describeValue(options)}; it must be an object`, { field: "options" });
  if (!(Symbol.asyncIterator in Object(rows))) return rows as TableLike;
  const list: object[] = [];
  for await (const next of rows as AsyncIterable<object>) {
    options.signal?.throwIfAborted();
    for (const row of Array.isArray(next) ? next : [next]) list.push(row);
  }
  return list;
}

/** Trains a model on rows as users have them: named columns, text labels, categories and missing cells. */
export const fit = async <
  Row extends object = object,
  Name extends ColumnName<Row> = ColumnName<Row>,
  Task extends TaskName = TaskName,
  Preset extends PresetName = PresetName,
>(
  rows: TrainingRows<Row>,
  options?: FitOptions<NoInfer<Row>> & Target<Name, Task, Preset>,
) =>
  (await fitTable(await arrived(rows, options), options as AnyFitOptions)) as Model<
    Predicted<Row, Name, TaskOf<Task, Preset>>
  >;

/** Tries candidates by cross-validation, and fits the best on all rows. */
export const tune = async <
  Row extends object = object,
  Name extends ColumnName<Row> = ColumnName<Row>,
  Task extends TaskName = TaskName,
  Preset extends PresetName = PresetName,
>(
  rows: TrainingRows<Row>,
  options?: TuneOptions<NoInfer<Row>> & Target<Name, Task, Preset>,
) =>
  (await tuneTable(await arrived(rows, options), options as AnyTuneOptions)) as Model<
    Predicted<Row, Name, TaskOf<Task, Preset>>
  >;

/** Estimates by cross-validation how a model with these options does on new rows. */
export const validate = async <Row extends object = object, Task extends TaskName = "classification">(
  rows: TrainingRows<Row>,
  options?: FitOptions<NoInfer<Row>> & Target<string, Task>,
): Promise<Validation<Task>> =>
  validateTable(await arrived(rows, options), options as AnyFitOptions & Target<string, Task>);

/** Fits at each value of one parameter. */
export const path = async <Row extends object = object>(
  rows: TrainingRows<Row>,
  options?: PathOptions<NoInfer<Row>>,
): Promise<Path> => pathOfTable(await arrived(rows, options), options as AnyPathOptions);
