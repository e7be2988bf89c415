// The `risksvm/node` entry: what needs a file system.

export {
  type EnginePredictOptions,
  type EngineSource,
  evaluateInEngine,
  fitInEngine,
  monitorInEngine,
  predictInEngine,
  tuneInEngine,
} from "./engines/index.js";
export { InputError } from "./errors.js";
export { readBatches, readModel, readTable } from "./formats/files.js";
export { writeModel } from "./formats/write.js";
