// Runs one command, and keeps the bytecode of every function that it called. BUNDLE names the command's bundle.
const { writeFileSync } = require("node:fs");
const { bytecodeOf, start } = require("../bin/quick.cjs");

const script = start(process.env.BUNDLE);
process.on("exit", () => writeFileSync(bytecodeOf(process.env.BUNDLE), script.createCachedData()));
