#!/usr/bin/env node
// Scripts call `risksvm predict` again and again, and loading modules is most of a short run. So it has one CommonJS
// file of its own, which leaves out the engines and spares Node the start of its ES module loader.
const [command, ...args] = process.argv.slice(2);
if (command === "predict" && !args.some((arg) => /^--engine|\*/.test(arg))) require("../dist/quick/main-predict.cjs");
else import("../dist/main.js");
