import * as r from "../../dist/index.js";
import { correlated, curved, embeddings, images } from "../lib/generated.mjs";
import { duration, gain, shape } from "../lib/markdown.mjs";

const ridge = (weight) => [r.squared(r.l2(), weight)];
const rbfSvm = ({ x }) => ({ risk: r.hinge(5 * x.rows), regularizer: ridge(1), kernel: r.rbf() });
const JOBS = [
  ["RBF", curved(12_000, 16), rbfSvm],
  ["RBF", images(8_000, 784), rbfSvm],
  [
    "multinomial",
    embeddings(8_000, 384, 40),
    () => ({ loss: r.multiclassLogLoss(), risk: r.mean(), regularizer: ridge(1 / 240_000) }),
  ],
  ["hinge", correlated(8_000, 400), () => ({ risk: r.hinge(8_000), regularizer: ridge(1) })],
];

export default {
  name: "one-fit",
  about: "One large solve on two threads, against the same on one. It needs the wall clock.",
  cores: 2,
  async *run(bench) {
    for (const [job, input, specOf] of JOBS) {
      if (bench.cpu || !bench.wants(`${input.name}, ${job}`)) continue;
      const data = input.load();
      const timed = (threads) => bench.timeSolve(data, specOf(data), { threads }, 2);
      const [one, two] = [await timed(1), await timed(2)];

      yield {
        Input: `${input.name}, ${job}`,
        Size: shape(data.x),
        "One thread": duration(one.seconds),
        Two: duration(two.seconds),
        "Same result": one.result.dual.every((value, i) => value === two.result.dual[i]) ? "yes" : "**no**",
        ...gain(one.seconds / two.seconds, 1.6),
      };
    }
  },
};
