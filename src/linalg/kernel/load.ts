import { DenseMatrix } from "../dense.js";
import type { Loaded } from "../load.js";
import type { Workspace } from "../workspace.js";
import type { Block } from "./products.js";

interface BlockPlan {
  /** The block's row behind each row, unless they are the same. */
  readonly source?: Int32Array;
  readonly factors: Float64Array;
  /** The weights of the block's rows in their centre. Without them, the centre is 0. */
  readonly masses?: Float64Array;
}

/** The matrix factors·(block − centre). Unless rows are repeated, it takes the block's own memory and frees all above. */
export function loadBlock(workspace: Workspace, block: Block, { source, factors, masses }: BlockPlan): Loaded {
  const { simd } = workspace;
  const { cols } = block;
  const centre = workspace.scoped(() => {
    const means = workspace.vector(block.stride);
    if (masses) simd.denseAddTransposed(means, block.address, block.rows, block.stride, workspace.store(masses));
    return workspace.read(means, cols);
  });
  const end = workspace.top;
  if (!source) workspace.top = block.address;
  const matrix = new DenseMatrix(workspace, factors.length, cols);
  const columnNorms = workspace.scoped(() => {
    workspace.top = Math.max(workspace.top, end);
    const [scales, means, squares] = [workspace.store(factors), workspace.store(centre), workspace.vector(cols)];
    for (let i = 0; i < factors.length; i++)
      simd.denseLoad(matrix.row(i), block.at(source ? source[i] : i), 1, cols, scales + 8 * i, means, squares);
    return workspace.read(squares, cols).map((sum) => Math.sqrt(sum / factors.length));
  });
  return { matrix, centre, columnNorms };
}
