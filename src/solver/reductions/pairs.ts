import { MAX_PAIRS } from "../../catalogue/losses/pairwise-margin.js";
import { isUnconstrained } from "../../problem/problem.js";
import type { Algorithm } from "../algorithm.js";
import { runPlan } from "../algorithm.js";

/** For any risk of pairs: solves the same problem with a row for each pair, which every algorithm can take. */
export const pairsAsRows: Algorithm = {
  name: "pairs as rows",
  accepts: (problem) => (problem.risk.pairs?.count ?? Infinity) <= MAX_PAIRS && isUnconstrained(problem),
  *run({ certificate, start, plan, trace }) {
    const listed = certificate.listPairs();
    certificate.offerLatest = () => {
      listed.offerLatest?.();
      listed.lift();
    };
    yield* runPlan({ certificate: listed, start: start && { w: start.w, b: start.b }, plan, trace });
    listed.lift();
  },
};
