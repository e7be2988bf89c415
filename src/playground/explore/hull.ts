// The reduced convex hull of the paper's section 5.1: all means of the points in which no weight exceeds a cap.
import { increasingOrder } from "../../linalg/order.js";
import type { Place } from "./points.js";

/** The outline may lie this far inside the hull, which is well under a pixel. */
const TOLERANCE = 1e-3;

/** The hull's farthest point in a direction gives the cap to each of the points that lie farthest that way. */
function farthest(points: readonly Place[], cap: number, direction: Place): Place {
  const depths = new Float64Array(points.length);
  for (let i = 0; i < depths.length; i++) depths[i] = -(points[i].x * direction.x + points[i].y * direction.y);
  const order = increasingOrder(depths);
  let [x, y] = [0, 0];
  for (let k = 0, left = 1; k < order.length && left > 0; k++, left -= cap) {
    x += Math.min(cap, left) * points[order[k]].x;
    y += Math.min(cap, left) * points[order[k]].y;
  }
  return { x, y };
}

/** The corners, anticlockwise. There are none if the capped weights cannot add up to 1. */
export function reducedHull(points: readonly Place[], cap: number): Place[] {
  if (points.length * cap < 1 - 1e-9) return [];
  const between = (a: Place, b: Place): Place[] => {
    const outward = { x: b.y - a.y, y: a.x - b.x };
    const corner = farthest(points, cap, outward);
    const beyond = (corner.x - a.x) * outward.x + (corner.y - a.y) * outward.y;
    if (beyond <= TOLERANCE * Math.max(TOLERANCE, Math.hypot(outward.x, outward.y))) return [];
    return [...between(a, corner), corner, ...between(corner, b)];
  };
  const starts = [0, 1, 2].map((k) => farthest(points, cap, { x: Math.cos(2.1 * k), y: Math.sin(2.1 * k) }));
  return starts.flatMap((start, k) => [start, ...between(start, starts[(k + 1) % starts.length])]);
}
