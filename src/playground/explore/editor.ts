// Adding, moving and removing points, by pointer and by keyboard.
import { EXTENT, MOST_POINTS, type Place, type Point, snapped } from "./points.js";

export interface Editing {
  points(): readonly Point[];
  /** The label of a new point, or 0 to erase. */
  tool(): Point["label"] | 0;
  onEdit(points: readonly Point[]): void;
  onCursor(cursor?: Place): void;
}

/** How near a point must be to be picked, in pixels. */
const REACH = { mouse: 9, other: 16 };
const KEY_STEP = 0.1;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export function attachEditor(plane: HTMLElement, { points, tool, onEdit, onCursor }: Editing): void {
  let held = -1;
  let cursor: Place = { x: 0, y: 0 };

  function nearest({ x, y }: Place, pixels: number): number {
    const distances = points().map((point) => Math.hypot(point.x - x, point.y - y));
    const least = Math.min(...distances);
    return least <= (pixels * 2 * EXTENT.x) / plane.clientWidth ? distances.indexOf(least) : -1;
  }
  function add(place: Place): number {
    const label = tool();
    if (label === 0 || points().length >= MOST_POINTS) return -1;
    // The classes stay apart in the list, as they are in the URL, so that a link solves the very same problem.
    const index = label > 0 ? points().filter((point) => point.label > 0).length : points().length;
    onEdit(points().toSpliced(index, 0, { ...place, label }));
    return index;
  }
  const remove = (index: number) => index >= 0 && onEdit(points().toSpliced(index, 1));
  const carry = (place: Place) => points()[held] && onEdit(points().with(held, { ...points()[held], ...place }));

  function placeOf({ clientX, clientY }: PointerEvent): Place {
    const { left, top, width, height } = plane.getBoundingClientRect();
    return snapped({
      x: ((2 * (clientX - left)) / width - 1) * EXTENT.x,
      y: (1 - (2 * (clientY - top)) / height) * EXTENT.y,
    });
  }
  const under = (event: PointerEvent) =>
    nearest(placeOf(event), event.pointerType === "mouse" ? REACH.mouse : REACH.other);

  plane.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    plane.setPointerCapture(event.pointerId);
    const index = under(event);
    if (tool() === 0) remove(index);
    else held = index >= 0 ? index : add(placeOf(event));
  });
  plane.addEventListener("pointermove", (event) => {
    if (!plane.hasPointerCapture(event.pointerId)) plane.classList.toggle("over-point", under(event) >= 0);
    else if (tool() === 0) remove(under(event));
    else carry(placeOf(event));
  });
  plane.addEventListener("lostpointercapture", () => {
    held = -1;
  });

  plane.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (key in ARROWS) {
      const [right, up] = ARROWS[key].map((sign) => sign * KEY_STEP * (shiftKey ? 5 : 1));
      cursor = snapped({ x: cursor.x + right, y: cursor.y + up });
      carry(cursor);
    } else if (key === " ") {
      held = held >= 0 ? -1 : nearest(cursor, Infinity);
      if (held >= 0) cursor = snapped(points()[held]);
    } else if (["Enter", "Delete", "Backspace"].includes(key)) {
      held = -1;
      if (key === "Enter" && tool() !== 0) add(cursor);
      else remove(nearest(cursor, 2 * REACH.other));
    } else return;
    event.preventDefault();
    onCursor(cursor);
  });
  plane.addEventListener("focus", () => plane.matches(":focus-visible") && onCursor(cursor));
  plane.addEventListener("blur", () => {
    held = -1;
    onCursor();
  });
}
