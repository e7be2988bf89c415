import type { Risk } from "../types.js";
import { Affine } from "./affine.js";
import { Form } from "./form.js";

/** Whether some part of the risk enters a cone program only by cutting planes. */
export function needsCuts(risk: Risk, p: Float64Array): boolean {
  const form = new Form();
  risk.epigraph(form, Affine.variable({ kind: "input", block: { side: "loss", size: p.length } }), p);
  return form.oracles.length > 0;
}
