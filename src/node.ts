// The `risksvm/node` entry: what needs a file system.
export { readBatches, readModel, readTable, writeModel } from "./formats/files.js";
