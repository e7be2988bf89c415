import { describeValue, InputError } from "../errors.js";
import { optionError } from "../tasks/fields.js";
import type { Criterion } from "../tasks/metrics/criteria.js";
import { taskOf } from "../tasks/task-of.js";
import type { TrainingSet } from "../tasks/training-set.js";

/** The metric that was asked for, once it is checked, or else the task's own. */
export function criterionOf(set: TrainingSet, metric?: Criterion): Criterion {
  const criteria = taskOf(set).criteria(set);
  if (criteria.length === 0)
    throw new InputError(
      (option) =>
        `without a label, nothing says which model of anomalies is better; name known anomalies with ${option("label")}, or train one model`,
      { code: "unsupported", field: "label" },
    );
  if (metric !== undefined && !criteria.includes(metric))
    throw optionError("metric", `is ${describeValue(metric)}; it must be one of ${criteria.join(", ")}`);
  if (metric === "cost" && !set.options.costs)
    throw new InputError("the metric cost needs the cost of a missed case and of a false alarm; give both", {
      field: "costs",
    });
  return metric ?? criteria[0];
}
