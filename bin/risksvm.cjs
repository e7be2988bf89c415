#!/usr/bin/env node
// Scripts call `risksvm predict`, `train` and `tune` again and again, and loading and compiling code is most of a short
// run. So they have bundles that leave out the engines and spare Node the start of its ES module loader.
const [command, ...args] = process.argv.slice(2);
const bundle = command === "predict" ? "predict" : ["train", "tune"].includes(command) && "fit";
if (bundle && !args.some((arg) => /^--engine|\*/.test(arg))) require("./quick.cjs").start(bundle);
else import("../dist/main.js");
