import type { DenseMatrix } from "../dense.js";
import { type LoadPlan, loadRows } from "../load.js";
import type { SparseMatrix } from "../sparse.js";
import type { Workspace } from "../workspace.js";
import { BinnedMatrix } from "./matrix.js";
import type { BinnedRows } from "./rows.js";
import { termLoader } from "./term.js";

/** The columns that are not binned, as they are. */
export function loadPlain(workspace: Workspace, { plain }: Pick<BinnedRows, "plain">, kept: Int32Array) {
  const factors = new Float64Array(kept.length).fill(1);
  const plan = { cols: plain.cols, kept, factors, centred: false, dropEmptyColumns: false };
  return loadRows(workspace, plain, plan).matrix as DenseMatrix | SparseMatrix;
}

/** Curves are centred already, and the columns beside them are left as they are. */
export function loadBinned(workspace: Workspace, x: BinnedRows, { kept, factors }: LoadPlan) {
  const { places } = x;
  const terms = x.terms.map(termLoader(workspace, places ? kept.map((i) => places[i]) : kept));
  const own = factors.some((factor) => factor !== 1) ? workspace.store(factors) : undefined;
  const matrix = new BinnedMatrix(workspace, loadPlain(workspace, x, kept), terms, own);
  const squares = workspace.scoped(() => {
    const sums = workspace.vector(x.cols + 1);
    matrix.addColumnSquares(workspace.store(new Float64Array(kept.length).fill(1)), sums);
    return workspace.read(sums, x.cols);
  });
  return { matrix, centre: new Float64Array(x.cols), squares };
}
