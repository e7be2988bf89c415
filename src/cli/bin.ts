#!/usr/bin/env node
const bundle = process.argv[2] === "predict" ? "./quick/main-predict.js" : "./main.js";
await import(bundle);
