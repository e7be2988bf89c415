// The places at which the classifier is scored, for its contours.
import { EXTENT } from "./points.js";

/** The grid reaches `border` steps past the plane, so that contours close out of sight. */
export const GRID = (() => {
  const [step, border] = [1 / 8, 1];
  const count = (extent: number) => (2 * extent) / step + 1 + 2 * border;
  return { step, border, width: count(EXTENT.x), height: count(EXTENT.y) };
})();

/** Row by row, from the top left. */
export function gridRows() {
  const { step, border, width, height } = GRID;
  const values = new Float64Array(2 * width * height);
  for (let k = 0; k < width * height; k++) {
    values[2 * k] = ((k % width) - border) * step - EXTENT.x;
    values[2 * k + 1] = EXTENT.y - (Math.floor(k / width) - border) * step;
  }
  return { rows: width * height, cols: 2, values };
}
