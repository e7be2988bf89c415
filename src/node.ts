// The `risksvm/node` entry: what needs a file system.

export { fitInEngine, tuneInEngine } from "./engines/fit.js";
export type { EngineSource } from "./engines/remote-table.js";
export { readBatches, readModel, readTable, writeModel } from "./formats/files.js";
