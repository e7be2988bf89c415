import { type Steps, WORK_PER_STEP } from "../steps.js";
import { Vector } from "../vector.js";
import { type Address, padded, type Workspace } from "../workspace.js";
import { LANES } from "./kernel-matrix.js";

/** A view of part of a matrix: entry (i, j) is the double number i·stride + j·step after `address`. */
export class Block {
  constructor(
    readonly address: Address,
    readonly rows: number,
    readonly cols: number,
    readonly stride = padded(cols, 2),
    readonly step = 1,
  ) {}

  static zeros(workspace: Workspace, rows: number, cols: number): Block {
    return new Block(workspace.vector(rows * padded(cols, 2)), rows, cols);
  }

  at(row: number, column = 0): Address {
    return this.address + 8 * (row * this.stride + column * this.step);
  }

  /** A row of a block whose step is 1. */
  rowIn(workspace: Workspace, row: number): Vector {
    return new Vector(workspace, this.at(row), this.cols);
  }

  /** Copies a block of as many rows into the first columns. Both have the step 1. */
  assign(workspace: Workspace, source: Block): this {
    for (let i = 0; i < this.rows; i++) workspace.simd.copy(this.at(i), source.at(i), source.cols);
    return this;
  }

  someRows(from: number, count: number): Block {
    return new Block(this.at(from), count, this.cols, this.stride, this.step);
  }

  someColumns(from: number, count: number): Block {
    return new Block(this.at(0, from), this.rows, count, this.stride, this.step);
  }

  transposed(): Block {
    return new Block(this.address, this.cols, this.rows, this.step, this.stride);
  }
}

/** The part of each operand that is used at a time. */
const [DEPTH, WIDTH, HEIGHT] = [256, 128, 64];

/** out += factor·a·b, where `out` is row-major. With `lower`, parts above the diagonal may be left out. */
export function* addProduct(workspace: Workspace, out: Block, a: Block, b: Block, factor = 1, lower = false): Steps {
  const strips = workspace.vector(Math.min(DEPTH, a.cols) * Math.min(WIDTH, padded(b.cols, LANES)));
  const tiles = workspace.allocate(8 * LANES * HEIGHT * workspace.parts);
  let work = 0;
  for (let k = 0; k < a.cols; k += DEPTH)
    for (let first = 0; first < b.cols; first += WIDTH) {
      const [depth, width] = [Math.min(DEPTH, a.cols - k), Math.min(WIDTH, b.cols - first)];
      for (let j = 0; j < width; j++)
        workspace.simd.packLane(
          strips + 8 * ((j - (j % LANES)) * depth + (j % LANES)),
          b.at(k, first + j),
          8 * b.stride,
          depth,
        );
      const batch = padded(WORK_PER_STEP / (width * depth) / 8, HEIGHT);
      for (let top = lower ? first : 0; top < a.rows; top += batch) {
        const rows = Math.min(batch, a.rows - top);
        workspace.split(Math.ceil(rows / HEIGHT), rows * width * depth, (item, part) => {
          const { simd } = workspace;
          const [i, tile] = [top + item * HEIGHT, tiles + 8 * LANES * HEIGHT * part];
          const count = Math.min(HEIGHT, a.rows - i);
          for (let j = 0; j < width; j += LANES) {
            simd.denseTile(tile, a.at(i, k), 8 * a.stride, 8 * a.step, 0, count, strips + 8 * j * depth, depth);
            simd.addTileToRows(out.at(i, first + j), 8 * out.stride, tile, count, Math.min(LANES, width - j), factor);
          }
        });
        work += rows * width * depth;
        if (work < WORK_PER_STEP) continue;
        work = 0;
        yield;
      }
    }
  workspace.top = strips;
}

/** A new matrix a·b. */
export function* productOf(workspace: Workspace, a: Block, b: Block, lower = false): Steps<Block> {
  const out = Block.zeros(workspace, a.rows, b.cols);
  yield* addProduct(workspace, out, a, b, 1, lower);
  return out;
}
