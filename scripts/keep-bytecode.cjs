// Runs one command, and keeps the bytecode of every function that it called. BUNDLE names the command's bundle.
const { writeFileSync } = require("node:fs");
const { bytecodeOf, start } = require("../bin/quick.cjs");

// V8 rejects bytecode that was kept under other flags than it starts with, and `tune` sets some.
require("node:v8").setFlagsFromString = () => {};
const script = start(process.env.BUNDLE);
process.on("exit", () => writeFileSync(bytecodeOf(process.env.BUNDLE), script.createCachedData()));
