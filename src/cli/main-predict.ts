// `risksvm predict` alone. Scripts call it again and again, so it has a bundle of its own that starts sooner.
import * as predict from "./commands/predict.js";
import { run } from "./run.js";

await run({ predict: ["", async () => predict] });
