// The chart library is large, so it is loaded when the first page is made.

import { describeValue, InputError } from "../errors.js";
import { checkModel } from "../model/check-model.js";
import type { Monitoring } from "../model/drift/monitor.js";
import type { Model } from "../model/model.js";
import type { Path } from "../selection/validation/path.js";
import type { TableLike } from "../table/from-values.js";
import type { ReportOptions } from "./options.js";

/** A model's report on labelled rows, as one HTML page that needs no network and no script. */
export async function report(model: Model, rows: TableLike, options: ReportOptions = {}): Promise<string> {
  checkModel(model);
  return (await import("./model-page.js")).modelPage(model, rows, options);
}

/** The coefficients and the validation score along a path, as one such page. */
export async function pathReport(path: Path): Promise<string> {
  if (!Array.isArray(path?.points)) throw new InputError(`the path is ${describeValue(path)}; give what path returned`);
  return (await import("./path-page.js")).pathPage(path);
}

/** What `monitor` found, as one such page. `name` is that of the rows' file, for its heading. */
export async function monitorReport(monitoring: Monitoring, { name }: { name?: string } = {}): Promise<string> {
  if (!Array.isArray(monitoring?.columns))
    throw new InputError(`the monitoring is ${describeValue(monitoring)}; give what monitor returned`);
  return (await import("./monitor-page.js")).monitorPage(monitoring, name);
}
