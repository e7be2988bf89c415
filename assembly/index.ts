export * from "./cholesky";
export * from "./dense";
export * from "./panels";
export * from "./sparse";
export * from "./vectors";

/** The first address above the module's static data. */
export function heapBase(): usize {
  return __heap_base;
}
