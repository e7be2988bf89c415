// The page's controls, and the library options that they stand for. A field is named as its option is.
import { InputError } from "../../errors.js";
import { type ReadOptions, TABLE_FORMATS } from "../../formats/read/options.js";
import type { ScoreOptions } from "../../model/model.js";
import type { FitOptions } from "../../tasks/options.js";

/** What the controls hold, by field. An empty text leaves the choice to the library. */
export type Values = Readonly<Record<string, string | undefined>>;
export type Choices = readonly (readonly [value: string, name: string])[];

/** What is known of the table, which decides the choices on offer. */
export interface Facts {
  readonly columns: readonly string[];
  readonly classes: readonly string[];
  /** What the library takes for the fields that were left open. */
  readonly inferred: Values;
}

export interface Field {
  readonly name: string;
  /** Without choices, the user types. */
  readonly choices?: (facts: Facts, values: Values) => Choices;
  readonly placeholder?: string;
  /** The bounds of a number. */
  readonly range?: readonly [min: number, max?: number];
  readonly start?: string;
  /** Further options that it sets. */
  readonly sets?: readonly string[];
  /** The field whose choice brings this one into sight. */
  readonly parent?: string;
  readonly applies?: (values: Values, facts: Facts) => boolean;
  /** Fields whose values lose their meaning when this one changes. */
  readonly clears?: readonly string[];
  /** The options that a value stands for; by default, the field's own with that text. */
  readonly options?: (value: string, values: Values) => object;
}

export type Fields = Readonly<Record<string, Field>>;

const plain = (names: readonly string[]): Choices => names.map((name) => [name, name]);
const among = (choices: Record<string, string>) => (): Choices => Object.entries(choices);
const detected = (choices: Record<string, string>) => among({ "": "Detect", ...choices });

export const READING: Fields = {
  format: { name: "Format", choices: () => [["", "Detect"], ...plain(TABLE_FORMATS)] },
  encoding: {
    name: "Encoding",
    choices: detected({
      "utf-8": "UTF-8",
      "windows-1252": "Western (Excel)",
      "windows-1250": "Central European",
      "windows-1251": "Cyrillic",
      "windows-1253": "Greek",
      "windows-1254": "Turkish",
      "windows-1255": "Hebrew",
      "windows-1256": "Arabic",
      shift_jis: "Japanese",
      gb18030: "Simplified Chinese",
      big5: "Traditional Chinese",
      "euc-kr": "Korean",
      macintosh: "Mac Roman",
      "utf-16le": "UTF-16",
    }),
  },
  delimiter: { name: "Delimiter", choices: detected({ ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar" }) },
  header: {
    name: "First row",
    choices: detected({ true: "Column names", false: "Data" }),
    options: (value) => ({ header: value === "true" }),
  },
  decimal: { name: "Decimal mark", choices: detected({ ".": "Point", ",": "Comma" }) },
  dateOrder: { name: "Date order", choices: detected({ dmy: "Day first", mdy: "Month first" }) },
  missing: {
    name: "Missing values",
    placeholder: "such as -999",
    options: (value) => ({ missing: value.split(/,\s*/) }),
  },
  sheet: { name: "Sheet", placeholder: "the first" },
};

/** For a file that a model is applied to. */
export const SCORING: Fields = {
  ...READING,
  allowDrift: {
    name: "Unusual rows",
    choices: among({ "": "Refuse", true: "Score anyway" }),
    options: () => ({ allowDrift: true }),
  },
};

const hasTwoClasses = ({ task }: Values, { classes }: Facts) => task === "classification" && classes.length === 2;
const isSupervised = ({ task }: Values) => task !== "anomaly";
const under = (rule: string): Partial<Field> => ({
  parent: "rule",
  applies: (values, facts) => hasTwoClasses(values, facts) && values.rule === rule,
});
const none = () => ({});

/** What is predicted. */
export const TARGET: Fields = {
  task: {
    name: "Task",
    choices: among({
      classification: "Predict a class",
      regression: "Predict an amount",
      anomaly: "Find unusual rows",
    }),
    clears: ["positive", "preset"],
  },
  label: {
    name: "Column of answers",
    choices: ({ columns }, values) => [...(isSupervised(values) ? [] : [["", "None"] as const]), ...plain(columns)],
    clears: ["positive", "preset"],
  },
  positive: { name: "Class to catch", choices: ({ classes }) => plain(classes), applies: hasTwoClasses },
};

/** What the model answers: which rows it flags, or how it gives an amount. */
export const DECISION: Fields = {
  rule: {
    name: "Flag a row",
    choices: among({
      likely: "When it is likely",
      costs: "By the costs of errors",
      recall: "To catch a share",
      budget: "Within a budget",
    }),
    start: "likely",
    applies: hasTwoClasses,
    options: none,
  },
  costs: {
    name: "False alarms that one miss is worth",
    range: [0.001],
    start: "5",
    ...under("costs"),
    options: (value) => ({ costs: { missed: Number(value), falseAlarm: 1 } }),
  },
  targetRecall: {
    name: "Cases to catch, in %",
    range: [0.1, 100],
    start: "80",
    ...under("recall"),
    options: (value) => ({ targetRecall: Number(value) / 100 }),
  },
  budget: {
    name: "Rows to flag, in %",
    range: [0.01, 99],
    start: "5",
    ...under("budget"),
    options: (value) => ({ budget: Number(value) / 100 }),
  },
  nu: {
    name: "Rows to flag, in %",
    range: [0.1, 99],
    start: "5",
    applies: (values) => !isSupervised(values),
    options: (value) => ({ nu: Number(value) / 100 }),
  },
  quantile: {
    name: "Answer with",
    choices: among({ "": "One amount", "0.1,0.9": "A range for 80%", "0.05,0.95": "A range for 90%" }),
    applies: ({ task }) => task === "regression",
    clears: ["preset"],
    options: (value) => ({ quantile: value.split(",").map(Number) }),
  },
};

export const SEARCH = "search";

const MODELS: Record<string, Record<string, string>> = {
  classification: {
    logistic: "Logistic regression",
    "squared-svm": "Squared-hinge SVM",
    "c-svm": "C-SVM",
    "nu-svm": "ν-SVM",
    "ls-svm": "Least-squares SVM",
  },
  regression: { ridge: "Ridge regression", huber: "Huber, for outliers", svr: "SVR", poisson: "Poisson, for counts" },
  range: { quantile: "Quantile regression" },
};

const SHAPES: Record<string, FitOptions> = {
  straight: { curves: false },
  curves: { curves: true, pairs: 0 },
  pairs: { curves: true, pairs: 10 },
  rbf: { kernel: "rbf" },
  polynomial: { kernel: "polynomial" },
};

export const METHOD: Fields = {
  preset: {
    name: "Model",
    choices: (_, { task = "", quantile }) =>
      Object.entries({ [SEARCH]: "Search for the best", ...MODELS[quantile ? "range" : task] }),
    start: SEARCH,
    applies: isSupervised,
    options: (preset) => (preset === SEARCH ? {} : { preset }),
  },
  shape: {
    name: "Shape",
    choices: (_, { preset }) =>
      Object.entries({
        "": preset === SEARCH ? "Whichever is best" : "The model's usual",
        straight: "Straight",
        curves: "Curves",
        pairs: "Curves and pairs",
        rbf: "RBF kernel",
        polynomial: "Polynomial kernel",
      }),
    sets: ["curves", "pairs", "kernel"],
    applies: isSupervised,
    options: (shape) => SHAPES[shape],
  },
  calibrate: {
    name: "Probabilities",
    choices: among({ "": "Scores only", true: "Learn them" }),
    // A search always has them, and so do logistic regression and any other rule.
    applies: ({ task, preset, rule }, { classes }) =>
      task === "classification" &&
      preset !== SEARCH &&
      preset !== "logistic" &&
      (rule === "likely" || classes.length > 2),
    options: () => ({ calibrate: true }),
  },
};

export const TRAINING: Fields = { ...TARGET, ...DECISION, ...METHOD };

/** The key of the field that sets an option. */
export const fieldFor = (fields: Fields, option: string) =>
  Object.keys(fields).find((key) => key === option || fields[key].sets?.includes(option));

/** The parts that a column can be given, by option. Several columns may have those that are lists. */
export const ROLES: Readonly<Record<string, { readonly name: string; readonly list?: boolean }>> = {
  numeric: { name: "Number", list: true },
  categorical: { name: "Category", list: true },
  text: { name: "Text", list: true },
  ignore: { name: "Left out", list: true },
  weights: { name: "Row weights" },
  exposure: { name: "Exposure" },
  group: { name: "Keeps rows together" },
  time: { name: "Time order" },
};

export const NO_FACTS: Facts = { columns: [], classes: [], inferred: {} };

/** The value of each field that applies: the chosen one, or else the inferred one, or else its start. */
export function valuesOf(fields: Fields, chosen: Values, facts = NO_FACTS): Values {
  const entries = Object.entries(fields);
  const all = Object.fromEntries(
    entries.map(([key, { start }]) => [key, chosen[key] || facts.inferred[key] || start || ""]),
  );
  return Object.fromEntries(
    entries.flatMap(([key, { applies }]) => (applies?.(all, facts) === false ? [] : [[key, all[key]]])),
  );
}

/** A number outside its bounds would reach the library in other units, where it may mean something else. */
function checkRange({ name, range }: Field, value: string): void {
  const [min, max = Infinity] = range ?? [];
  if (min !== undefined && !(Number(value) >= min && Number(value) <= max))
    throw new InputError(`“${name}” is ${value}; give a number from ${min}${max < Infinity ? ` to ${max}` : " up"}`);
}

export const optionsOf = (fields: Fields, values: Values): FitOptions & ReadOptions & ScoreOptions =>
  Object.assign(
    {},
    ...Object.entries(fields).map(([key, field]) => {
      const value = values[key];
      if (value) checkRange(field, value);
      return value && (field.options?.(value, values) ?? { [key]: value });
    }),
  );

/** `roles` gives a column's key in `ROLES`. */
export const roleOptions = (roles: ReadonlyMap<string, string>): FitOptions =>
  Object.fromEntries(
    Object.entries(ROLES).flatMap(([role, { list }]) => {
      const columns = [...roles.keys()].filter((column) => roles.get(column) === role);
      return columns.length > 0 ? [[role, list ? columns : columns[0]]] : [];
    }),
  );
