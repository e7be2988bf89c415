export { evaluateInEngine } from "./evaluate/evaluate.js";
export { fitInEngine, tuneInEngine } from "./fit.js";
export { monitorInEngine } from "./monitor.js";
export { type EnginePredictOptions, predictInEngine, streamPredictions } from "./predict.js";
export type { EngineSource } from "./remote-table.js";
