// `risksvm tune` alone. bin/risksvm.cjs says why.
import * as tune from "./commands/tune.js";
import { run } from "./run.js";

void run({ tune: ["", async () => tune] });
