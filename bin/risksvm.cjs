#!/usr/bin/env node
// Scripts call `risksvm predict` and `tune` again and again, and loading modules is much of a short run. So each has one
// CommonJS file of its own, which leaves out the engines and spares Node the start of its ES module loader.
const [command, ...args] = process.argv.slice(2);
const isQuick = ["predict", "tune"].includes(command) && !args.some((arg) => /^--engine|\*/.test(arg));
if (isQuick) require(`../dist/quick/main-${command}.cjs`);
else import("../dist/main.js");
