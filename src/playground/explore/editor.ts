// Adding, moving and removing points, by pointer and by keyboard.
import { EXTENT, MOST_POINTS, type Place, type Point, snapped } from "./points.js";

export interface Editing {
  points(): readonly Point[];
  /** The group of a new point, or nothing to erase. */
  tool(): number | undefined;
  /** `continued`: the edit belongs to the same drag as the last one, and is undone with it. */
  onEdit(points: readonly Point[], continued: boolean): void;
  onCursor(cursor?: Place): void;
}

/** How near a point must be to be picked, in pixels. */
const REACH = { mouse: 9, other: 16 };
/** A finger that moves fewer pixels than this has tapped. */
const TAP = 8;
const KEY_STEP = 0.1;
const ARROWS: Record<string, [number, number]> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, 1],
  ArrowDown: [0, -1],
};

export function attachEditor(plane: HTMLElement, { points, tool, onEdit, onCursor }: Editing): void {
  let held = -1;
  let continued = false;
  let cursor: Place = { x: 0, y: 0 };
  /** Where a finger came down, until it is known to tap, drag or scroll. */
  let touch: PointerEvent | undefined;

  function edit(next: readonly Point[]): void {
    onEdit(next, continued);
    continued = true;
  }
  function nearest({ x, y }: Place, pixels: number): number {
    const distances = points().map((point) => Math.hypot(point.x - x, point.y - y));
    const least = Math.min(...distances);
    return least <= (pixels * 2 * EXTENT.x) / plane.clientWidth ? distances.indexOf(least) : -1;
  }
  function add(): number {
    const group = tool();
    if (group === undefined || points().length >= MOST_POINTS) return -1;
    // The classes stay apart in the list, as they are in the URL, so that a link solves the very same problem.
    const index = points().filter((point) => point.group <= group).length;
    edit(points().toSpliced(index, 0, { ...cursor, group }));
    return index;
  }
  const remove = (index: number) => index >= 0 && edit(points().toSpliced(index, 1));
  const carry = () => points()[held] && edit(points().with(held, { ...points()[held], ...cursor }));
  function pickUp(index: number): void {
    held = index;
    if (held >= 0) cursor = snapped(points()[held]);
  }
  function drop(): void {
    [held, continued, touch] = [-1, false, undefined];
  }

  function placeOf({ clientX, clientY }: PointerEvent): Place {
    const { left, top, width, height } = plane.getBoundingClientRect();
    return snapped({
      x: ((2 * (clientX - left)) / width - 1) * EXTENT.x,
      y: (1 - (2 * (clientY - top)) / height) * EXTENT.y,
    });
  }
  const under = (event: PointerEvent) =>
    nearest(placeOf(event), event.pointerType === "mouse" ? REACH.mouse : REACH.other);

  function press(event: PointerEvent): void {
    const index = under(event);
    cursor = placeOf(event);
    if (tool() === undefined) remove(index);
    else pickUp(index >= 0 ? index : add());
  }
  function drag(event: PointerEvent): void {
    if (touch) {
      // Up and down, a finger scrolls the page, and the browser then cancels the pointer.
      if (Math.abs(event.clientX - touch.clientX) < Math.max(TAP, Math.abs(event.clientY - touch.clientY))) return;
      if (tool() !== undefined) pickUp(under(touch));
      touch = undefined;
    }
    cursor = placeOf(event);
    if (tool() === undefined) remove(under(event));
    else carry();
  }

  plane.addEventListener("pointerdown", (event) => {
    if (event.button !== 0) return;
    drop();
    onCursor();
    plane.setPointerCapture(event.pointerId);
    if (event.pointerType === "mouse") press(event);
    else touch = event;
  });
  plane.addEventListener("pointermove", (event) => {
    if (plane.hasPointerCapture(event.pointerId)) drag(event);
    else plane.classList.toggle("over-point", under(event) >= 0);
  });
  plane.addEventListener(
    "pointerup",
    ({ clientY }) => touch && Math.abs(clientY - touch.clientY) < TAP && press(touch),
  );
  plane.addEventListener("lostpointercapture", drop);

  plane.addEventListener("keydown", (event) => {
    const { key, shiftKey } = event;
    if (event.altKey || event.ctrlKey || event.metaKey) return;
    if (key in ARROWS) {
      const [right, up] = ARROWS[key].map((sign) => sign * KEY_STEP * (shiftKey ? 5 : 1));
      cursor = snapped({ x: cursor.x + right, y: cursor.y + up });
      carry();
    } else if (key === " ") {
      continued = false;
      pickUp(held >= 0 ? -1 : nearest(cursor, Infinity));
    } else if (["Enter", "Delete", "Backspace"].includes(key)) {
      drop();
      if (key === "Enter" && tool() !== undefined) add();
      else remove(nearest(cursor, REACH.other));
    } else return;
    event.preventDefault();
    onCursor(cursor);
  });
  plane.addEventListener("focus", () => plane.matches(":focus-visible") && onCursor(cursor));
  plane.addEventListener("blur", () => {
    drop();
    onCursor();
  });
}
