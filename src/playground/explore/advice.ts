// Why a setting draws no boundary, in terms of the page's own controls. A remedy is offered only once it has been tried.
import type { Status } from "../../solver/types.js";
import { type Settings, SLIDERS, slidersOf } from "./settings.js";
import { SCENES } from "./tasks.js";

export interface Advice {
  readonly cause: string;
  readonly remedy?: { readonly name: string; readonly change: Partial<Settings> };
}

/** The ends of the slider's useful part. `from` exceeds `to` if no ν works. */
export interface UsefulNu {
  readonly from: number;
  readonly to: number;
}

/** The likeliest causes first, and among them the smaller changes. */
function* suspects(settings: Settings, status: Status, usefulNu?: UsefulNu): Generator<Required<Advice>> {
  const { nu, c, t, gamma, radius, kernel } = settings;
  const sliders = slidersOf(settings);
  const advice = (cause: string, name: string, change: Partial<Settings>) => ({ cause, remedy: { name, change } });

  if (radius > 0 && sliders.includes("radius")) {
    const cause = "The radius is too large: it lets the points be reweighted until no model beats a guess.";
    yield advice(cause, "Set the radius to 0", { radius: 0 });
  }
  if (usefulNu && usefulNu.from <= usefulNu.to) {
    const { from, to } = usefulNu;
    const middle = Math.round(50 * (from + to)) / 100;
    const cause =
      nu > to
        ? "ν is too large: the smaller class has too few points to fill half of that share."
        : "ν is too small: the worst points of the two classes overlap, so no boundary parts them.";
    if (nu < from || nu > to) for (const value of [middle, to]) yield advice(cause, `Set ν to ${value}`, { nu: value });
  }
  if (!usefulNu && sliders.includes("nu"))
    for (const value of [0.5, 1].filter((value) => value > nu))
      yield advice("ν is too small: no model does better on the very worst points.", `Set ν to ${value}`, {
        nu: value,
      });
  if (sliders.includes("t")) {
    const bold = status === "unbounded";
    const cause = bold
      ? "t is too small: the risk gains without end by giving every point the larger class."
      : "t is too large: the risk fears its worst points more than any boundary gains.";
    for (const value of bold ? [1, 3, 10] : [3, 1, 0.3, 0.1])
      if (bold ? value > t : value < t) yield advice(cause, `Set t to ${value}`, { t: value });
  }
  if (sliders.includes("c"))
    for (const value of [1, 100].filter((value) => value > c))
      yield advice("C is too small: errors cost less than any weights do.", `Set C to ${value}`, { c: value });
  if (kernel !== "rbf") {
    const cause = `No ${kernel === "none" ? "straight line" : "cubic"} suits these points well enough for this risk.`;
    yield advice(cause, "Use the RBF kernel", { kernel: "rbf", gamma: SLIDERS.gamma.start });
  }
  if (kernel === "rbf" && gamma !== SLIDERS.gamma.start)
    yield advice("γ does not suit these points.", `Set γ to ${SLIDERS.gamma.start}`, { gamma: SLIDERS.gamma.start });
  if (settings.task !== "two") return;
  const cause = "This risk cannot part these classes.";
  const logistic = { risk: "logistic", c: 1, radius: 0 } as const;
  yield advice(cause, "Use the logistic risk", logistic);
  yield advice(cause, "Use the logistic risk with RBF", { ...logistic, c: 100, kernel: "rbf", gamma: 1 });
}

/** `works` solves other settings, and says whether they draw a boundary. */
export function adviceOn(
  settings: Settings,
  status: Status,
  usefulNu: UsefulNu | undefined,
  works: (settings: Settings) => boolean,
): Advice {
  if (status === "stopped" || status === "stalled")
    return {
      cause: `The solve ${status === "stopped" ? "ran out of time" : "ran out of precision"} before its proof, so the picture may be far from the optimum. Fewer points, the ℓ₂ norm or no kernel are easier.`,
    };
  for (const advice of suspects(settings, status, usefulNu))
    if (works({ ...settings, ...advice.remedy.change })) return advice;
  return { cause: SCENES[settings.task].hopeless };
}
