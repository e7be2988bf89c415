import * as v from "valibot";
import { isList } from "../linalg/rows.js";
import type { Loss, Norm, Risk, Sample, SetConstraint, UncertaintySet } from "./types.js";

/** What an entry can ask for while it is made from its spec. `field` is the path from the entry to a part. */
export interface Context {
  readonly sample: Sample;
  /** The length of a norm's argument. */
  readonly dimension: number;
  /** The lists of weights, one for each class, that lie one after the other in that argument. */
  readonly outputs: number;
  risk(spec: unknown, field: string): Risk;
  norm(spec: unknown, field: string, dimension?: number): Norm;
  loss(spec: unknown, field: string): Loss;
  set(spec: unknown, field: string): UncertaintySet;
  setConstraint(spec: unknown, field: string): SetConstraint;
  /** The same place in the spec, for rows with other probabilities. */
  withSample(sample: Sample): Context;
  /** Asks the solver to refuse the set if it turns out to be empty. */
  mayBeEmpty(set: UncertaintySet): void;
  /** Throws an InputError that reads "path.field complaint". */
  refuse(field: string, complaint: string): never;
}

export interface Entry<Made> {
  readonly type: string;
  readonly schema: v.StrictObjectSchema<v.ObjectEntries, undefined>;
  make(fields: never, context: Context): Made;
}

/** A function that builds a spec, and carries the entry that reads it. */
export type Builder<Build, Made> = Build & { readonly entry: Entry<Made> };

type Fields<Schemas extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Schemas, undefined>>;

export type Define<Made> = <
  const Type extends string,
  Schemas extends v.ObjectEntries,
  Args extends unknown[],
  Built,
>(definition: {
  type: Type;
  fields: Schemas;
  build(...args: Args): Built;
  make(fields: Fields<Schemas>, context: Context): Made;
}) => Builder<(...args: Args) => { type: Type } & Built, Made>;

export const defineEntry =
  <Made>(): Define<Made> =>
  ({ type, fields, build, make }) => {
    const schema = v.strictObject({ type: v.literal(type), ...fields });
    return Object.assign((...args: Parameters<typeof build>) => ({ type, ...build(...args) }), {
      entry: { type, schema, make },
    });
  };

export const defineRisk = defineEntry<Risk>();
export const defineNorm = defineEntry<Norm>();
export const defineLoss = defineEntry<Loss>();
export const defineSet = defineEntry<UncertaintySet>();
export const defineSetConstraint = defineEntry<SetConstraint>();

/** A finite number that passes the test. The message completes "must be". */
export const numberThat = (test: (value: number) => boolean, message: string) =>
  v.custom<number>((value) => Number.isFinite(value) && test(value as number), message);

export const finite = numberThat(() => true, "a finite number");
export const positive = numberThat((value) => value > 0, "a number above 0");
export const nonnegative = numberThat((value) => value >= 0, "a number of at least 0");
export const atLeastOne = numberThat((value) => value >= 1, "a number of at least 1");
export const level = numberThat((value) => value >= 0 && value < 1, "a number of at least 0 and below 1");
export const fraction = numberThat((value) => value >= 0 && value <= 1, "a number from 0 to 1");
export const callable = <Signature>() => v.custom<Signature>((value) => typeof value === "function", "a function");

export const flag = v.boolean("true or false");
export const oneOf = <Choice extends string>(choices: readonly Choice[]) =>
  v.picklist(choices, `one of ${choices.join(", ")}`);

/** A non-empty array or typed array. */
export const listOf = <Item extends v.GenericSchema>(item: Item) =>
  v.pipe(
    v.custom<ArrayLike<unknown>>((value) => isList(value) && value.length > 0, "a list that is not empty"),
    v.transform((list) => Array.from(list)),
    v.array(item),
  );

/** A spec inside a spec. It is checked when the entry asks its context for it. */
export const nested = v.unknown();
