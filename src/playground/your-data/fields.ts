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

const hasTwoClasses = (_: Values, { classes }: Facts) => classes.length === 2;
const under = (rule: string): Partial<Field> => ({
  parent: "rule",
  applies: (values, facts) => hasTwoClasses(values, facts) && values.rule === rule,
});
const none = () => ({});

/** What is predicted. */
export const TARGET: Fields = {
  label: { name: "Column to predict", choices: ({ columns }) => plain(columns), clears: ["positive"] },
  positive: { name: "Class to catch", choices: ({ classes }) => plain(classes), applies: hasTwoClasses },
};

/** Which rows get the positive class. */
export const DECISION: Fields = {
  rule: {
    name: "Flag a row",
    choices: among({
      likely: "When it is likely",
      costs: "By the costs of errors",
      recall: "To catch a share of cases",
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
};

export const SEARCH = "search";

export const METHOD: Fields = {
  preset: {
    name: "Model",
    choices: among({
      [SEARCH]: "Search for the best",
      logistic: "Logistic regression",
      "squared-svm": "Squared-hinge SVM",
      "c-svm": "C-SVM",
      "nu-svm": "ν-SVM",
      "ls-svm": "Least-squares SVM",
    }),
    start: SEARCH,
    options: (preset) => (preset === SEARCH ? {} : { preset }),
  },
  kernel: { name: "Kernel", choices: among({ "": "None", rbf: "RBF", polynomial: "Polynomial" }) },
  calibrate: {
    name: "Probabilities",
    choices: among({ "": "Scores only", true: "Learn them" }),
    // A search always learns them, and so does any other rule.
    applies: ({ preset, rule }) => preset !== SEARCH && rule === "likely",
    options: () => ({ calibrate: true }),
  },
};

export const TRAINING: Fields = { ...TARGET, ...DECISION, ...METHOD };

/** The parts that a column can be given, by option. Several columns may have those that are lists. */
export const ROLES: Readonly<Record<string, { readonly name: string; readonly list?: boolean }>> = {
  numeric: { name: "Number", list: true },
  categorical: { name: "Category", list: true },
  ignore: { name: "Left out", list: true },
  weights: { name: "Row weights" },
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
