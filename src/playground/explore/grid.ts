// The places at which the model is scored, for its contours.
import { EXTENT, type Place } from "./points.js";

/** The grid reaches `border` steps past the plane, so that contours close out of sight. */
export const GRID = (() => {
  const [step, border] = [1 / 8, 1];
  const count = (extent: number) => (2 * extent) / step + 1 + 2 * border;
  return { step, border, width: count(EXTENT.x), height: count(EXTENT.y) };
})();

/** Row by row, from the top left. */
export function gridPlaces(): Place[] {
  const { step, border, width, height } = GRID;
  return Array.from({ length: width * height }, (_, k) => ({
    x: ((k % width) - border) * step - EXTENT.x,
    y: EXTENT.y - (Math.floor(k / width) - border) * step,
  }));
}
