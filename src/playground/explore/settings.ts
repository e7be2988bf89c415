// What can be chosen, and the spec that a choice stands for.
import type { NormSpec, RiskSpec, Spec } from "../../catalogue/spec.js";
import { SETS } from "./points.js";

export interface Slider {
  readonly name: string;
  readonly from: number;
  readonly to: number;
  readonly start: number;
  /** Without a step, the slider is logarithmic. */
  readonly step?: number;
}

export const SLIDERS = {
  nu: { name: "ν, the share of worst losses", from: 0.01, to: 1, step: 0.01, start: 0.5 },
  c: { name: "C, the cost of a loss", from: 0.001, to: 100, start: 1 },
  t: { name: "t, the aversion to risk", from: 0.1, to: 10, start: 1 },
  radius: { name: "Robustness radius (KL)", from: 0, to: 0.3, step: 0.005, start: 0 },
  p: { name: "p", from: 1, to: 8, step: 0.1, start: 3 },
  alpha: { name: "α", from: 0, to: 0.99, step: 0.01, start: 0.29 },
  tau: { name: "τ", from: 0, to: 1, step: 0.01, start: 0.59 },
  gamma: { name: "γ, the kernel's scale", from: 0.03, to: 5, start: 0.5 },
} satisfies Record<string, Slider>;

export type SliderName = keyof typeof SLIDERS;

/** A choice's name and its sliders. A risk with `radius` can be taken at its worst over a set of distributions. */
type Choice = readonly [name: string, ...sliders: SliderName[]];

export const CHOICES = {
  set: Object.fromEntries(Object.entries(SETS).map(([key, [name]]) => [key, [name] as Choice])) as Record<
    keyof typeof SETS,
    Choice
  >,
  risk: {
    cvar: ["CVaR (ν-SVM)", "nu", "radius"],
    hinge: ["Hinge (C-SVM)", "c", "radius"],
    squaredHinge: ["Squared hinge", "c", "radius"],
    leastSquares: ["Least squares", "c", "radius"],
    logistic: ["Logistic", "c", "radius"],
    logSumExp: ["Log-sum-exp (AdaBoost)", "t", "radius"],
    meanVariance: ["Mean and variance", "t", "radius"],
    meanAbsDev: ["Mean and absolute deviation", "t"],
    meanSemiDev: ["Mean and semi-deviation", "t"],
  },
  norm: {
    l2: ["ℓ₂"],
    l1: ["ℓ₁"],
    linf: ["ℓ∞"],
    lp: ["ℓp", "p"],
    cvar: ["CVaR norm", "alpha"],
    dualCvar: ["Dual of the CVaR norm", "alpha"],
    deltoidal: ["Deltoidal", "tau"],
    dualDeltoidal: ["Dual of the deltoidal", "tau"],
  },
  kernel: { none: ["None"], rbf: ["RBF", "gamma"], polynomial: ["Cubic polynomial", "gamma"] },
} satisfies Record<string, Record<string, Choice>>;

export type ChoiceName = keyof typeof CHOICES;
export type Settings = { [Name in ChoiceName]: keyof (typeof CHOICES)[Name] } & Record<SliderName, number>;

export const CHOICE_NAMES = Object.keys(CHOICES) as ChoiceName[];
export const SLIDER_NAMES = Object.keys(SLIDERS) as SliderName[];

/** The sliders that the choices give a meaning to. */
export const slidersOf = (settings: Settings) =>
  CHOICE_NAMES.flatMap((name) => (CHOICES[name] as Record<string, Choice>)[settings[name]].slice(1) as SliderName[]);

/** Drops the last bits of a product or a difference, which would show in the copied code. */
const tidy = (value: number) => Number(value.toPrecision(12));

export function normOf(settings: Settings): NormSpec {
  const [, parameter]: Choice = CHOICES.norm[settings.norm];
  return { type: settings.norm, ...(parameter && { [parameter]: settings[parameter] }) } as NormSpec;
}

/** The risk, and the term that goes with it: C weighs a loss against ½‖w‖², and the other risks keep w in a ball. */
function goalOf({ risk: type, nu, c, t }: Settings, norm: NormSpec, rows: number): Spec {
  const inBall = (risk: RiskSpec): Spec => ({ risk, regularizer: [{ type: "ball", norm, radius: 1 }] });
  const against = (risk: RiskSpec, weight = 1): Spec => ({ risk, regularizer: [{ type: "squared", norm, weight }] });
  if (type === "cvar") return inBall({ type, alpha: tidy(1 - nu) });
  if (type === "logistic") return against({ type, t: 1 }, Number((1 / (c * rows)).toPrecision(4)));
  if (type === "squaredHinge") return against({ type, t: tidy(2 * c * rows) });
  if (type === "hinge" || type === "leastSquares") return against({ type, t: tidy(c * rows) });
  return inBall(type === "meanSemiDev" ? { type, t, k: 2 } : { type, t });
}

export function specOf(settings: Settings, rows: number): Spec {
  const { kernel, gamma, radius } = settings;
  const spec = goalOf(settings, normOf(settings), Math.max(1, rows));
  if (radius > 0 && slidersOf(settings).includes("radius"))
    spec.risk = { type: "worstCase", of: spec.risk, over: { type: "divergence", phi: "kl", radius } };
  if (kernel === "none") return spec;
  return { ...spec, kernel: kernel === "rbf" ? { type: kernel, gamma } : { type: kernel, gamma, degree: 3, coef0: 1 } };
}
