// Turns the plain JSON of a spec into the catalogue's functions, and refuses what is misspelt or out of range.
import { describeValue, InputError } from "../errors.js";
import type { Context, Entry } from "./entry.js";
import * as losses from "./losses/index.js";
import * as norms from "./norms/index.js";
import { parseFields } from "./parse-fields.js";
import * as risks from "./risks/index.js";
import * as setConstraints from "./sets/constraints/index.js";
import * as sets from "./sets/index.js";
import * as terms from "./terms/index.js";
import type { Sample, UncertaintySet } from "./types.js";

export const MAX_DEPTH = 32;
export const MAX_PARTS = 2000;

export type Registry<Made> = ReadonlyMap<unknown, Entry<Made>>;

export const registryOf = <Made>(builders: Record<string, { entry: Entry<Made> }>): Registry<Made> =>
  new Map(Object.values(builders).map(({ entry }) => [entry.type, entry]));

const RISKS = registryOf(risks);
const NORMS = registryOf(norms);
const TERMS = registryOf(terms);
const SETS = registryOf(sets);
const SET_CONSTRAINTS = registryOf(setConstraints);
const LOSSES = registryOf(losses);

const join = (path: string, field: string) => (path && field ? `${path}.${field}` : path || field);

/** Shared by all the parts of one spec. */
interface Tally {
  parts: number;
  readonly doubtfulSets: { set: UncertaintySet; path: string }[];
}

/** A place in a spec. */
export class Compiler implements Context {
  constructor(
    readonly sample: Sample,
    readonly dimension: number,
    private readonly path = "spec",
    private readonly depth = 0,
    readonly tally: Tally = { parts: 0, doubtfulSets: [] },
    readonly outputs = 1,
  ) {}

  /** The same place in the spec, for norms of `outputs` lists of weights. */
  forWeights(columns: number, outputs: number): Compiler {
    return new Compiler(this.sample, outputs * columns, this.path, this.depth, this.tally, outputs);
  }

  risk(spec: unknown, field: string) {
    return this.make(RISKS, spec, field);
  }

  norm(spec: unknown, field: string, dimension?: number) {
    return this.make(NORMS, spec, field, dimension);
  }

  term(spec: unknown, field: string) {
    return this.make(TERMS, spec, field);
  }

  set(spec: unknown, field: string) {
    return this.make(SETS, spec, field);
  }

  setConstraint(spec: unknown, field: string) {
    return this.make(SET_CONSTRAINTS, spec, field);
  }

  loss(spec: unknown, field: string) {
    return this.make(LOSSES, spec, field);
  }

  withSample(sample: Sample): Compiler {
    return new Compiler(sample, this.dimension, this.path, this.depth, this.tally, this.outputs);
  }

  mayBeEmpty(set: UncertaintySet): void {
    this.tally.doubtfulSets.push({ set, path: this.path });
  }

  refuse(field: string, complaint: string): never {
    const place = join(this.path, field);
    throw new InputError(`${place} ${complaint}`, { field: place });
  }

  make<Made>(registry: Registry<Made>, spec: unknown, field: string, dimension?: number): Made {
    // A part without a field of its own was made by an entry, not written by the user.
    if (field && (this.depth >= MAX_DEPTH || ++this.tally.parts > MAX_PARTS))
      throw new InputError(
        `a spec may nest ${MAX_DEPTH} deep and have ${MAX_PARTS} parts; flatten or shorten this one`,
        { code: "limit", field: "spec" },
      );
    const isObject = typeof spec === "object" && spec !== null && !Array.isArray(spec);
    const type = isObject ? (spec as { type?: unknown }).type : undefined;
    const entry = registry.get(type);
    if (!entry) {
      const types = [...registry.keys()].join(", ");
      if (isObject) this.refuse(`${field}.type`, `is ${describeValue(type)}; it must be one of ${types}`);
      this.refuse(field, `is ${describeValue(spec)}; it must be an object whose type is one of ${types}`);
    }
    const path = join(this.path, field);
    const fields = parseFields(entry.schema, spec, path);
    const [length, outputs] = dimension === undefined ? [this.dimension, this.outputs] : [dimension, 1];
    const depth = this.depth + (field ? 1 : 0);
    return entry.make(fields as never, new Compiler(this.sample, length, path, depth, this.tally, outputs));
  }
}
