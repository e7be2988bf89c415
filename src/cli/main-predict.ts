// `risksvm predict` alone. bin/risksvm.cjs says why.
import * as predict from "./commands/predict.js";
import { run } from "./run.js";

void run({ predict: ["", async () => predict] });
