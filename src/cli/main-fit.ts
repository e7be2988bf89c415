// `risksvm train` and `tune` alone. bin/risksvm.cjs says why.
import * as train from "./commands/train.js";
import * as tune from "./commands/tune.js";
import { run } from "./run.js";

void run({ train: ["", async () => train], tune: ["", async () => tune] });
