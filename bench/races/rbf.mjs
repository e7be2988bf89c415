import { ball, cvar, decisionFunction, hinge, l1, l2, rbf, solve, squared } from "../../dist/index.js";
import { curved, images, letters } from "../lib/generated.mjs";
import { duration, outcome, shape, verdict } from "../lib/markdown.mjs";
import { kernelModel, peer, solveRace } from "../lib/race.mjs";
import { real } from "../lib/real.mjs";

const ACCURACY = 1e-4;
const LADDER = [1e-2, 3e-3, 1e-3, 3e-4, 1e-4, 3e-5, 1e-5, 1e-6];
const mnist = (rows) => real("mnist_odd_even.csv.gz", { rows, scale: 1 / 255 });

/** Faint noise on every pixel, which leaves no zeros to skip. */
const withGrain = ({ name, load }) => ({
  name: `grainy ${name}`,
  load() {
    const { x, y } = load();
    return { x: { ...x, values: x.values.map((value, k) => value + 0.02 * Math.sin(k * k)) }, y };
  },
});

/** The same in 256 levels of grey, as a camera gives them. */
const inGreyLevels = ({ name, load }) => ({
  name: `${name}, 256 levels`,
  load() {
    const { x, y } = load();
    return { x: { ...x, values: x.values.map((value) => Math.round(245 * (value + 0.02)) / 255) }, y };
  },
});

const grainy = withGrain(images(4_000, 784));
const INPUTS = [
  mnist(4_000),
  images(4_000, 784),
  grainy,
  inGreyLevels(grainy),
  curved(12_000, 16),
  letters(12_000, 16),
];

/** The peers need gamma as a number, so a solve with no time to search works out the default. */
function cSvm(data) {
  const spec = { risk: hinge(5 * data.x.rows), regularizer: [squared(l2())], kernel: rbf() };
  return { ...spec, kernel: solve(data, spec, { timeLimit: 0 }).kernel };
}

const training = (name, rival, bar, options) =>
  solveRace({
    name,
    about: `Training the C-SVM with an RBF kernel, C = 5 and the default gamma, against ${rival}.`,
    spec: cSvm,
    model: kernelModel,
    peers: [peer(rival, "libsvm", LADDER, options)],
    bars: [[ACCURACY, bar]],
    heats: INPUTS.map((input) => ({ input })),
  });

const scoring = {
  name: "rbf-scoring",
  about: "Scoring the training rows with that C-SVM. Each side scores its own model.",
  async *run(bench) {
    for (const input of INPUTS.filter(({ name }) => bench.wants(name))) {
      const data = input.load(bench);
      if (!data) continue;
      const spec = cSvm(data);
      const result = solve(data, spec, { tolerance: ACCURACY });
      const { seconds } = await bench.time(() => decisionFunction(result, data.x));
      const row = {
        Input: input.name,
        Size: shape(data.x),
        "Support rows": result.support.length,
        Ours: duration(seconds),
      };
      if (bench.ours) yield row;
      else
        for (const [name, intel, bar] of [
          ["LIBSVM", false, 3],
          ["scikit-learn-intelex", true, 1],
        ]) {
          const run = await bench.peers.run("libsvm", data, spec, { tolerance: 1e-3, scoring: true, intel });
          yield { ...row, Peer: `${duration(run.seconds)}, ${name}`, ...verdict(run.seconds / seconds, bar) };
        }
    }
  },
};

const someRows = ({ x: { cols, values }, y }, from, to) => ({
  x: { rows: to - from, cols, values: values.subarray(from * cols, to * cols) },
  y: y.subarray(from, to),
});

const withLandmarks = (spec, landmarks) => ({ ...spec, kernel: { ...spec.kernel, landmarks } });

const LARGE = [
  [mnist(70_000), "C = 5, exact", cSvm],
  [curved(210_000, 16), "C = 5, 500 landmarks", (data) => withLandmarks(cSvm(data), 500)],
  [
    curved(210_000, 16),
    "cvar in an l1 ball, 500 landmarks",
    () => withLandmarks({ risk: cvar(0.5), regularizer: [ball(l1())], kernel: rbf() }, 500),
  ],
];

const large = {
  name: "kernel-large",
  about:
    "One RBF solve on large data, to 1e-6, with the last 10,000 rows held out. The peak is the highest memory use " +
    "of the whole process that the solve saw, the data included.",
  *run(bench) {
    for (const [input, label, specOf] of LARGE.filter(([{ name }, label]) => bench.wants(`${name}, ${label}`))) {
      const all = input.load(bench);
      if (!all) continue;
      const split = all.y.length - 10_000;
      const [train, test] = [someRows(all, 0, split), someRows(all, split, all.y.length)];
      const spec = specOf(train);
      let peak = 0;
      const onProgress = () => {
        peak = Math.max(peak, process.memoryUsage.rss());
      };
      const start = bench.now();
      const result = solve(train, spec, { onProgress });
      const seconds = bench.now() - start;
      const right = decisionFunction(result, test.x).filter((score, i) => score >= 0 === test.y[i] > 0).length;
      yield {
        Input: `${input.name}, ${label}`,
        Size: shape(train.x),
        Time: outcome({ seconds, result }),
        Peak: `${(peak / 1e9).toFixed(1)} GB`,
        "Support rows": result.support.length,
        "Test accuracy": `${(right / 100).toFixed(2)}%`,
      };
    }
  },
};

export default [
  training("rbf-training", "LIBSVM", 3),
  training("rbf-intel", "scikit-learn-intelex", 1.5, { intel: true }),
  scoring,
  large,
];
