import { Affine } from "../catalogue/form/affine.js";
import { Form } from "../catalogue/form/form.js";
import { toProgram } from "../catalogue/form/program.js";
import type { CompiledSpec } from "../catalogue/objective.js";
import { minimiseProgram } from "../conic/minimise.js";
import { InputError } from "../errors.js";
import type { Steps } from "../linalg/steps.js";
import type { Workspace } from "../linalg/workspace.js";

/** Refuses an uncertainty set whose constraints leave no distribution. */
export function* refuseEmptySets(workspace: Workspace, sets: CompiledSpec["doubtfulSets"], p: Float64Array): Steps {
  for (const { set, path } of sets) {
    // σ(0) is 0, or −∞ if the set is empty.
    const form = new Form();
    const zeros = new Affine(new Map(), 0, { side: "loss", size: p.length });
    const { value } = yield* minimiseProgram(workspace, toProgram(form, set.support(form, zeros, p)), p.length, 1);
    if (value < -1e-6)
      throw new InputError(
        `${path} is empty: no distribution in it meets its constraints, such as bounds on means; widen their bounds, or the set`,
        { field: path },
      );
  }
}
