import type { Affine } from "../form/affine.js";
import type { Form } from "../form/form.js";

/** σ(z) for π = p + δ with δ in a symmetric body: the minimum over θ and u ≥ z − θ of θ + p·u + body's support at u. */
export function supportAround(form: Form, z: Affine, p: Float64Array, u: Affine, radius: Affine): Affine {
  const offset = form.variable();
  form.require(u, z.minus(offset));
  return offset.plus(u.sum(p)).plus(radius);
}
