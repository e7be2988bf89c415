// Compiled against the built package, and never run.
import type { Table as ArrowTable } from "apache-arrow";
import {
  cvar,
  type FitOptions,
  fit,
  fromMatrix,
  hinge,
  type Label,
  l1,
  loadModel,
  type Model,
  type PresetName,
  parseTable,
  path,
  penalty,
  type TableLike,
  tune,
  validate,
} from "risksvm";

type Same<A, B> = (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
/** Compiles only if the model predicts exactly that type. */
declare function predicts<Wanted>(): <L extends Label>(model: Model<L>, same: Same<L, Wanted>) => void;

interface Loan {
  id: bigint;
  income: number | null;
  opened: Date;
  late?: boolean;
  home: { city: string; owner?: Loan } | null;
  outcome: "repaid" | "default";
}
declare const loans: Loan[];
declare const stream: AsyncIterable<Loan>;
declare const pages: AsyncIterable<Loan[]>;
type Outcome = Loan["outcome"];

predicts<Outcome>()(await fit(loans, { label: "outcome", ignore: ["id", "home"] }), true);
predicts<Outcome>()(await tune(new Set(loans), { label: "outcome", time: "opened" }), true);
predicts<Outcome>()(await fit(stream, { label: "outcome", signs: { income: -1 } }), true);
predicts<Outcome>()(await fit(pages, { label: "outcome" }), true);
predicts<boolean>()(await fit(loans, { label: "late" }), true);
predicts<string>()(await fit(loans, { label: "home.city" }), true);
predicts<number>()(await fit(loans, { label: "income", task: "regression" }), true);
predicts<"anomaly" | "normal">()(await fit(loans, { task: "anomaly" }), true);
predicts<"anomaly" | "normal">()(await fit(loans, { preset: "one-class", nu: 0.1 }), true);
predicts<number>()(await fit(loans, { label: "id", preset: "nu-svr", c: 1, nu: 0.5 }), true);
predicts<string>()(await fit({ x: new Float64Array(2), y: ["a", "b"] }, { label: "y" }), true);
predicts<boolean>()(await fit(fromMatrix([[1], [2]], [true, false])), true);
predicts<Label>()(await fit(await parseTable(""), { label: "anything" }), true);
predicts<Outcome>()(await fit<Loan, "outcome">(loans, { label: "outcome" }), true);
predicts<Outcome>()(loadModel<Outcome>(""), true);

const model = await fit(loans, { label: "outcome" });
model satisfies Model;
model.predictOne({ income: 1 }).probabilities?.repaid satisfies number | undefined;
// @ts-expect-error: there is no such class.
model.predictOne({ income: 1 }).probabilities?.paid;

declare const [anyTable, arrow, options, preset]: [TableLike, ArrowTable, FitOptions, PresetName];
await fit(anyTable, options);
await fit(arrow, { label: "anything", preset });
model.predict(arrow);
await fit<Loan>(loans, { label: "outcome", preset: "nu-svm", nu: 0.5, norm: l1() });
await fit(loans, { spec: { risk: cvar(0.5), regularizer: [penalty(l1(), 1)] } });

// @ts-expect-error: a misspelt column.
await fit(loans, { label: "outcom" });
// @ts-expect-error: the same, when the type of the rows is given.
await fit<Loan>(loans, { label: "outcom" });
// @ts-expect-error: a misspelt path.
await validate(loans, { categorical: ["home.town"] });
// @ts-expect-error: a misspelt column as a key.
await path(loans, { noise: { incom: 1 } });
// @ts-expect-error: a misspelt column of an object of columns.
await fit({ x: [1], y: [0] }, { weights: "w" });
// @ts-expect-error: a misspelt option.
await fit(loans, { lable: "outcome" });
// @ts-expect-error: c-svm takes c.
await fit(loans, { preset: "c-svm", nu: 0.5 });
// @ts-expect-error: ridge has no tube.
await fit(loans, { preset: "ridge", epsilon: 1 });
// @ts-expect-error: nu-svm takes nu.
await tune<Loan>(loans, { preset: "nu-svm", c: 1 });
// @ts-expect-error: a spec is the whole model.
await fit(loans, { spec: { risk: cvar(0.5), regularizer: [] }, c: 1 });
// @ts-expect-error: a norm is no risk.
await fit(loans, { spec: { risk: l1(), regularizer: [] } });
// @ts-expect-error: a risk is no norm.
await fit(loans, { norm: hinge(1) });
