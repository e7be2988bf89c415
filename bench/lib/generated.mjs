// Seeded inputs. Each is { name, load() }. With two classes, its best classifier gets about 12% of new rows wrong.
import { uniformFloat64 } from "pure-rand/distribution/uniformFloat64";
import { mersenne } from "pure-rand/generator/mersenne";

const ERROR_RATE = 0.12;

export function randomNumbers(seed) {
  const source = mersenne(seed);
  const uniform = () => uniformFloat64(source);
  return { uniform, normal: () => Math.sqrt(-2 * Math.log(1 - uniform())) * Math.cos(2 * Math.PI * uniform()) };
}

const generated =
  (name, make) =>
  (rows, cols, seed = 1) => ({
    name,
    load: () => make(rows, cols, randomNumbers(seed)),
  });

/** Compressed sparse rows, from a list of [column, value] pairs for each row. */
export function compress(lists, cols = 0) {
  const indptr = new Int32Array(lists.length + 1);
  for (const [i, list] of lists.entries()) indptr[i + 1] = indptr[i] + list.length;
  const [indices, values] = [new Int32Array(indptr.at(-1)), new Float64Array(indptr.at(-1))];
  for (const [i, list] of lists.entries())
    for (const [k, [column, value]] of list.entries())
      [indices[indptr[i] + k], values[indptr[i] + k]] = [column, value];
  return {
    rows: lists.length,
    cols: indices.reduce((most, j) => Math.max(most, j + 1), cols),
    indptr,
    indices,
    values,
  };
}

/** Splits the scores near their median, after noise that flips ERROR_RATE of normal scores. */
function labels(scores, { normal }) {
  const sorted = scores.toSorted();
  const quantile = (share) => sorted[Math.floor(share * sorted.length)];
  const noise = ((quantile(0.75) - quantile(0.25)) / 1.349) * Math.tan(Math.PI * ERROR_RATE);
  return scores.map((score) => (score + noise * normal() > quantile(0.53) ? 1 : -1));
}

function labelled(x, random, truth = Float64Array.from({ length: x.cols }, random.normal)) {
  const { rows, cols, values, indptr, indices } = x;
  const scores = new Float64Array(rows);
  for (let i = 0; i < rows; i++) {
    if (indptr) for (let k = indptr[i]; k < indptr[i + 1]; k++) scores[i] += truth[indices[k]] * values[k];
    else for (let j = 0; j < cols; j++) scores[i] += truth[j] * values[i * cols + j];
  }
  return { x, y: labels(scores, random) };
}

/** Each column has the correlation `link` with the one before it. */
function chain(rows, cols, link, draw) {
  const values = new Float64Array(rows * cols);
  for (let k = 0; k < values.length; k++)
    values[k] = k % cols ? link * values[k - 1] + Math.sqrt(1 - link * link) * draw() : draw();
  return { rows, cols, values };
}

/** Student's t with 4 degrees of freedom, scaled to variance 1. */
const student = ({ uniform, normal }) => normal() / Math.sqrt(-Math.log((1 - uniform()) * (1 - uniform())));

export const correlated = generated("correlated", (rows, cols, random) =>
  labelled(chain(rows, cols, 0.8, random.normal), random),
);

/** Well-conditioned columns, on which L-BFGS and coordinate descent need few steps. */
export const weaklyCorrelated = generated("weakly correlated", (rows, cols, random) =>
  labelled(chain(rows, cols, 0.2, random.normal), random),
);

const sparseTruth = (count, cols, { normal }) =>
  Float64Array.from({ length: cols }, (_, j) => (j % Math.floor(cols / count) ? 0 : normal()));

/** Twenty columns bear on the label. */
export const fewRelevant = generated("20 relevant", (rows, cols, random) =>
  labelled(chain(rows, cols, 0.5, random.normal), random, sparseTruth(20, cols, random)),
);

/** Every fourth column is 0/1. */
export const heavyTailed = generated("heavy-tailed", (rows, cols, random) => {
  const x = chain(rows, cols, 0.4, () => student(random));
  for (let k = 0; k < x.values.length; k++) if ((k % cols) % 4 === 3) x.values[k] = +(x.values[k] > 0.7);
  return labelled(x, random);
});

/** Columns with offsets, and scales from 0.1 to 1,000. */
export const unscaled = generated("unscaled", (rows, cols, random) => {
  const draw = () => student(random);
  const { x, y } = labelled(chain(rows, cols, 0.6, draw), random);
  const scales = Float64Array.from({ length: cols }, () => 10 ** (4 * random.uniform() - 1));
  return { x: { ...x, values: x.values.map((value, k) => scales[k % cols] * (value + 3)) }, y };
});

/** Sparse 0/1 columns in groups of ten, whose first levels are the most common. */
export const oneHot = generated("one-hot", (rows, cols, random) => {
  const level = (_, group) => [10 * group + Math.floor(10 * random.uniform() ** 2.5), 1];
  const row = () => Array.from({ length: cols / 10 }, level);
  return labelled(compress(Array.from({ length: rows }, row), cols), random);
});

/** 80 words a row by Zipf's law, weighted by rarity, in rows of length 1. One word in ten bears on the label. */
export const text = generated("text", (rows, cols, random) => {
  const row = () => {
    const words = new Set();
    while (words.size < 80) words.add(Math.floor(10 * (cols / 10 + 1) ** random.uniform()) - 10);
    const columns = [...words].sort((a, b) => a - b);
    const weights = columns.map((word) => Math.log(word + 3) * (1 + random.uniform() ** 4));
    const length = Math.hypot(...weights);
    return columns.map((word, k) => [word, weights[k] / length]);
  };
  const truth = Float64Array.from({ length: cols }, () => (random.uniform() < 0.1 ? random.normal() : 0));
  return labelled(compress(Array.from({ length: rows }, row), cols), random, truth);
});

/** Square pictures of ten shapes, each drawn by a shaking pen and mostly blank. The odd shapes are class +1. */
export const images = generated("images", (rows, cols, { uniform, normal }) => {
  const side = Math.sqrt(cols);
  const point = () => [side * (0.2 + 0.6 * uniform()), side * (0.2 + 0.6 * uniform())];
  const shapes = Array.from({ length: 10 }, () => Array.from({ length: 5 }, point));
  const values = new Float64Array(rows * cols);
  const y = Float64Array.from({ length: rows }, (_, i) => {
    const kind = Math.floor(10 * uniform());
    const corners = shapes[kind].map((corner) => corner.map((at) => at + 0.12 * side * normal()));
    for (let t = 0; t < corners.length - 1; t += 1 / 16) {
      const [across, down] = corners[Math.floor(t)].map(
        (at, axis) => at + (t % 1) * (corners[Math.ceil(t)][axis] - at),
      );
      for (let r = Math.max(0, Math.ceil(down - 2)); r < Math.min(side, down + 2); r++)
        for (let c = Math.max(0, Math.ceil(across - 2)); c < Math.min(side, across + 2); c++) {
          const k = i * cols + r * side + c;
          values[k] = Math.max(values[k], Math.min(1, 2 - Math.hypot(r - down, c - across)));
        }
    }
    return kind % 2 ? 1 : -1;
  });
  return { x: { rows, cols, values }, y };
});

/** Whole numbers from 0 to 15 around 26 prototypes, half of which are class +1. LIBSVM's shrinking works well here. */
export const letters = generated("small integers", (rows, cols, { uniform, normal }) => {
  const prototypes = Array.from({ length: 26 }, () => Array.from({ length: cols }, () => 7.5 + 1.6 * normal()));
  const values = new Float64Array(rows * cols);
  const y = Float64Array.from({ length: rows }, (_, i) => {
    const kind = Math.floor(26 * uniform());
    values.set(
      prototypes[kind].map((mean) => Math.max(0, Math.min(15, Math.round(mean + 1.7 * normal())))),
      i * cols,
    );
    return kind % 2 ? 1 : -1;
  });
  return { x: { rows, cols, values }, y };
});

/** Correlated columns with a curved boundary, for kernels. */
export const curved = generated("curved", (rows, cols, random) => {
  const x = chain(rows, cols, 0.5, random.normal);
  const at = (i, j) => x.values[i * cols + (j % cols)];
  const score = (_, i) => at(i, 0) * at(i, 5) + Math.sin(1.5 * at(i, 9)) + 0.5 * at(i, 12) ** 2 + 0.7 * at(i, 3);
  return { x, y: labels(Float64Array.from({ length: rows }, score), random) };
});

/** Correlated columns, with a label drawn from each row and from a linear score of variance about 1. */
const withLabel = (name, draw) =>
  generated(name, (rows, cols, random) => {
    const x = chain(rows, cols, 0.5, random.normal);
    const truth = Float64Array.from({ length: cols }, () => random.normal() / Math.sqrt(cols));
    const y = Float64Array.from({ length: rows }, (_, i) => {
      const row = x.values.subarray(i * cols, (i + 1) * cols);
      return draw(
        row.reduce((score, value, j) => score + value * truth[j], 0),
        row,
        random,
      );
    });
    return { x, y };
  });

export const amounts = withLabel(
  "amounts",
  (score, row, { normal }) => score + (0.7 + 0.2 * Math.abs(row[0])) * normal(),
);
export const wavy = withLabel(
  "wavy amounts",
  (score, row, { normal }) => Math.sin(2 * score) + (row[0] * row[1]) / 2 + 0.3 * normal(),
);
export const counts = withLabel("counts", (score, _, { uniform }) => {
  let count = -1;
  for (let product = 1; product > Math.exp(-Math.exp(score / 2)); product *= uniform()) count++;
  return count;
});

/** Normal rows about a random centre for each class. One class has the label 1, and more count from 0. */
const clustered = (name, spread, finish) => (rows, cols, classes) =>
  generated(`${name}, ${classes} ${classes > 1 ? "classes" : "class"}`, (_rows, _cols, { normal }) => {
    const centres = Float64Array.from({ length: classes * cols }, () => spread * normal());
    const y = Float64Array.from({ length: rows }, (_, i) => (classes > 1 ? i % classes : 1));
    const x = chain(rows, cols, 0.5, normal);
    for (let k = 0; k < x.values.length; k++) x.values[k] += centres[k % centres.length];
    for (let i = 0; i < rows; i++) finish?.(x.values.subarray(i * cols, (i + 1) * cols));
    return { x, y };
  })(rows, cols);

export const blobs = clustered("blobs", 0.7);
export const embeddings = clustered("unit rows", 0.17, (row) => {
  const length = Math.hypot(...row);
  for (const j of row.keys()) row[j] /= length;
});
