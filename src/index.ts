export * from "./catalogue/index.js";
export { type ErrorCode, InputError } from "./errors.js";
export { type ExportFormat, type ExportOptions, exportModel } from "./formats/export/index.js";
export { loadModel } from "./formats/load-model.js";
export type { ReadOptions } from "./formats/read/options.js";
export { parseTable } from "./formats/read/parse-table.js";
export type { DenseRows, Rows, SparseRows } from "./linalg/rows.js";
export { FitError } from "./model/assemble.js";
export { type Comparison, compare } from "./model/compare.js";
export { withThreshold } from "./model/decided.js";
export type { Flag } from "./model/drift/cells.js";
export { type ColumnDrift, type Drift, type Monitoring, monitor, monitorBatches } from "./model/drift/monitor.js";
export { type EvaluateOptions, type Evaluation, evaluate } from "./model/evaluate.js";
export type { Coefficient, Coefficients } from "./model/explanation/coefficients.js";
export type { Contribution, ExplainOptions, RowExplanation } from "./model/explanation/contributions.js";
export type { Curve } from "./model/explanation/curves.js";
export type { Model, ScoreOptions } from "./model/model.js";
export type { ModelData } from "./model/model-data.js";
export type { Prediction } from "./model/prediction.js";
export type { Candidate, Tuning } from "./model/records.js";
export { type Scorecard, type ScorecardOptions, scorecardOf } from "./model/scorecard/scorecard.js";
export { settingsOf } from "./model/settings.js";
export { monitorReport, pathReport, report } from "./report/index.js";
export type { Grid } from "./selection/tuning/grid.js";
export type { Path, PathPoint } from "./selection/validation/path.js";
export type { Validation } from "./selection/validation/validate.js";
export { decisionFunction } from "./solver/score.js";
export { solve, solvePath } from "./solver/solve.js";
export type * from "./solver/types.js";
export { type NuRange, usefulNu } from "./solver/useful-nu.js";
export type { Cell, TableLike } from "./table/from-values.js";
export { fromMatrix } from "./table/matrix.js";
export type { Table } from "./table/table.js";
export type { DecisionOptions, FoldOptions, GuardOptions, MeanBound, Step } from "./tasks/decision/options.js";
export type { Label } from "./tasks/labels.js";
export type { Gains } from "./tasks/metrics/gains.js";
export type { Costs, Metrics } from "./tasks/metrics/measure.js";
export type { FitProgress } from "./tasks/options.js";
export type { Decisions } from "./tasks/predictions.js";
export type { PresetName } from "./tasks/presets.js";
export * from "./theory/index.js";
export {
  type ColumnName,
  type FitOptions,
  fit,
  type PathOptions,
  path,
  type TrainingRows,
  type TuneOptions,
  tune,
  validate,
} from "./typed.js";
