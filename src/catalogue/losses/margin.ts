import { defineLoss } from "../entry.js";
import { signRows } from "./labels.js";

/** −y·s, for labels of ±1. Any risk can take it. */
export const margin = defineLoss({
  type: "margin",
  fields: {},
  build: () => ({}),
  make: (_, { sample }) => ({ labels: "signs", outputs: 1, rows: (hasIntercept) => signRows(sample, hasIntercept) }),
});
