import { fit } from "../../dist/index.js";
import { correlated, randomNumbers } from "../lib/generated.mjs";
import { duration, verdict } from "../lib/markdown.mjs";

const [ROWS, NUMBERS, LEVELS] = [20_000, 8, 4_000];

/** The last column holds a level by Zipf's law. Some levels flip a third of their rows' labels to +1. */
function withLevels() {
  const { x, y } = correlated(ROWS, NUMBERS + 1).load();
  const { uniform } = randomNumbers(2);
  for (let i = 0; i < ROWS; i++) {
    const level = Math.floor(10 * (LEVELS / 10 + 1) ** uniform()) - 10;
    x.values[i * x.cols + NUMBERS] = level;
    if (level % 3 === 0 && uniform() < 1 / 3) y[i] = 1;
  }
  return { x, y };
}

export default {
  name: "many-levels",
  about:
    "The default `fit` on a table with a category of 4,000 levels, against scikit-learn's encoders and LinearSVC at " +
    "its default tolerance. Both prepare the columns and fit the squared hinge with C = 1.",
  async *run(bench) {
    const data = withLevels();
    const column = (j) => data.y.map((_, i) => data.x.values[i * data.x.cols + j]);
    const table = {
      ...Object.fromEntries(Array.from({ length: NUMBERS }, (_, j) => [`x${j}`, column(j)])),
      shop: Array.from(column(NUMBERS), (level) => `shop ${level}`),
      label: data.y,
    };
    const ours = await bench.time(() => fit(table, { label: "label" }));
    const peer = !bench.ours && (await bench.peers.run("many_levels", data, {}, { tolerance: 1e-4 }));
    yield {
      Rows: ROWS.toLocaleString("en-US"),
      "Levels that occur": new Set(table.shop).size.toLocaleString("en-US"),
      Ours: duration(ours.seconds),
      ...(peer && { Peer: duration(peer.seconds), ...verdict(peer.seconds / ours.seconds, 2) }),
    };
  },
};
