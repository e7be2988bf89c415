// What SQL engines spell differently. Every argument and result is SQL, unless it is a pattern or a name.

/** In these patterns, groups are numbered and the syntax is RE2's. */
export interface Regexes {
  matches(text: string, pattern: string): string;
  /** The text less every match. */
  without(text: string, pattern: string): string;
  /** `body` over the groups of a match, counted from 1. A group is empty if it, or the pattern, matched nothing. */
  withGroups(text: string, pattern: string, count: number, body: (group: (k: number) => string) => string): string;
}

export interface Limits {
  readonly nameBytes?: number;
  /** In one SELECT list. */
  readonly columns?: number;
  readonly queryLength?: number;
}

export interface Dialect {
  /** For messages. */
  readonly title: string;
  readonly limits: Limits;
  /** Whether "Age" and "age" are two columns. */
  readonly caseSensitive?: boolean;
  /** Ends a subquery so that each of its columns is worked out once, however often it is used. */
  readonly fence?: string;
  readonly regexes?: Regexes;
  /** `body`, in which `name` stands for the value. */
  bind(name: string, value: string, body: string): string;
  /** A double that is never reached: the query fails with the message, which must not be a constant. */
  fail(message: string): string;

  /** Whether a cell of unknown type is a text. */
  isText(cell: string): string;
  /** A cell of any type as text, less the spaces that `String.trim` removes. */
  trimmed(cell: string): string;
  /** A text in lower case and composed form, as far as ASCII and these lower-case letters go. */
  folded(text: string, letters: readonly string[]): string;
  /** A cell of any type as a double, if it is a finite number with at most a sign, a point and an exponent. Else NULL. */
  plainNumber(cell: string): string;
  /** Seconds since 1970 of a cell of any type, at least if it reads as YYYY-MM-DD. Else NULL, or a failure. */
  isoSeconds(cell: string): string;

  /** A long expression, kept from making the sum that it is part of too large to compile. */
  isolated(double: string): string;
  isFinite(double: string): string;
  /** A column, or the fallback where it is NULL. */
  orElse(column: string, fallback: string): string;
  extreme(which: "max" | "min", values: readonly string[]): string;
  exp(power: string): string;
  /** The entry at a place that counts from 0. */
  lookUp(entries: readonly string[], place: string): string;
  /** The place of a value in a list, counted from 1, or NULL. */
  placeIn(list: readonly string[], value: string): string;
}

/** A dialect that also trains. */
export interface EngineDialect extends Dialect {
  readonly regexes: Regexes;
  /** Seconds since 1970 of a date or timestamp without a zone, in UTC. */
  seconds(timestamp: string): string;
  /** A BIGINT below 2⁵³ that depends on a double and on some texts, none of them NULL. */
  hash(number: string, texts: readonly string[]): string;
  /** An aggregate: JSON that gives each value its count. */
  counts(value: string): string;
  /** A query with a row for each place j, from 0, in each row's lists: j, an entry of each list, and the carried columns. */
  unpivot(lists: Readonly<Record<string, readonly string[]>>, carried: readonly string[], from: string): string;
}
