// What can be chosen, and the spec that a choice stands for.

import type { NormSpec, RiskSpec, Spec } from "../../catalogue/spec.js";
import { rounded } from "../../linalg/rounding.js";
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
  level: { name: "The share of points below the line", from: 0.05, to: 0.95, step: 0.05, start: 0.9 },
  p: { name: "p", from: 1, to: 8, step: 0.1, start: 3 },
  alpha: { name: "α", from: 0, to: 0.99, step: 0.01, start: 0.29 },
  tau: { name: "τ", from: 0, to: 1, step: 0.01, start: 0.59 },
  gamma: { name: "γ, the kernel's scale", from: 0.03, to: 5, start: 0.5 },
} satisfies Record<string, Slider>;

/** For anomalies, ν is the share of the points that are flagged. */
const ALARM_SHARE = 0.1;

export type SliderName = keyof typeof SLIDERS;

/** A choice's name and its sliders. A risk with `radius` can be taken at its worst over a set of distributions. */
type Choice = readonly [name: string, ...sliders: SliderName[]];

export const CHOICES = {
  task: { two: ["Two classes"], three: ["Three classes"], regression: ["An amount"], anomaly: ["Anomalies"] },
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
    multinomial: ["Mean log loss (multinomial)", "c", "radius"],
    crammerSinger: ["Hinge (Crammer and Singer)", "c", "radius"],
    worstLogLoss: ["CVaR of the log loss", "nu", "c"],
    nuSvr: ["CVaR of the errors (ν-SVR)", "nu", "c"],
    ridge: ["Mean squared error (ridge)", "c", "radius"],
    huber: ["Huber's error", "c", "radius"],
    quantile: ["Pinball (a quantile)", "level", "c"],
    oneClass: ["CVaR (one-class SVM)", "nu", "radius"],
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

type Menu = { readonly [Name in Exclude<ChoiceName, "task">]?: readonly Settings[Name][] };

/** What a task offers, where that is not every choice. The first is its default. */
const MENUS: Record<Settings["task"], Menu> = {
  two: {
    set: ["overlap", "apart", "outliers", "rare", "moons", "ring", "empty"],
    risk: [
      "cvar",
      "hinge",
      "squaredHinge",
      "leastSquares",
      "logistic",
      "logSumExp",
      "meanVariance",
      "meanAbsDev",
      "meanSemiDev",
    ],
  },
  three: { set: ["clouds", "pinwheel", "empty"], risk: ["multinomial", "crammerSinger", "worstLogLoss"] },
  // A line has one weight, on which all norms agree.
  regression: { set: ["slope", "fan", "wave", "empty"], risk: ["nuSvr", "ridge", "huber", "quantile"], norm: ["l2"] },
  anomaly: { set: ["clusters", "loop", "empty"], risk: ["oneClass"], norm: ["l2"], kernel: ["rbf"] },
};

export const menuOf = (task: Settings["task"], name: ChoiceName): readonly string[] =>
  (name !== "task" && MENUS[task][name]) || Object.keys(CHOICES[name]);

/** The settings that the given texts name. What is unknown, out of range or not on the task's menu takes its default. */
export function settingsOf(given: (name: string) => string | null): Settings {
  const pick = (keys: readonly string[], name: string) => keys.find((key) => key === given(name)) ?? keys[0];
  const task = pick(Object.keys(CHOICES.task), "task") as Settings["task"];
  const numbers = SLIDER_NAMES.map((name) => {
    const [{ from, to, start }, value] = [SLIDERS[name], Number.parseFloat(given(name) ?? "")];
    return [name, value >= from && value <= to ? value : task === "anomaly" && name === "nu" ? ALARM_SHARE : start];
  });
  return Object.fromEntries([...CHOICE_NAMES.map((name) => [name, pick(menuOf(task, name), name)]), ...numbers]);
}

/** The sliders that the choices give a meaning to. */
export const slidersOf = (settings: Settings) =>
  CHOICE_NAMES.flatMap((name) => (CHOICES[name] as Record<string, Choice>)[settings[name]].slice(1) as SliderName[]);

/** Drops the last bits of a product or a difference, which would show in the copied code. */
const tidy = (value: number) => rounded(value, 12);

export function normOf(settings: Settings): NormSpec {
  const [, parameter]: Choice = CHOICES.norm[settings.norm];
  return { type: settings.norm, ...(parameter && { [parameter]: settings[parameter] }) } as NormSpec;
}

/** The risk, and the term that goes with it: C weighs a loss against ½‖w‖², and the other risks keep w in a ball. */
function objectiveOf({ risk: type, nu, c, t, level }: Settings, norm: NormSpec, rows: number): Spec {
  const inBall = (risk: RiskSpec): Spec => ({ risk, regularizer: [{ type: "ball", norm, radius: 1 }] });
  const against = (risk: RiskSpec, weight = 1): Spec => ({ risk, regularizer: [{ type: "squared", norm, weight }] });
  const perRow = rounded(1 / (c * rows), 4);
  const tail: RiskSpec = { type: "cvar", alpha: tidy(1 - nu) };
  const of = (loss: Spec["loss"], risk: RiskSpec = { type: "mean" }): Spec => ({ loss, ...against(risk, perRow) });
  switch (type) {
    case "cvar":
      return inBall(tail);
    case "logistic":
      return against({ type, t: 1 }, perRow);
    case "squaredHinge":
      return against({ type, t: tidy(2 * c * rows) });
    case "hinge":
    case "leastSquares":
      return against({ type, t: tidy(c * rows) });
    case "meanSemiDev":
      return inBall({ type, t, k: 2 });
    case "multinomial":
      return of({ type: "multiclassLogLoss" });
    case "crammerSinger":
      return of({ type: "multiclassMargin" }, { type: "hinge", t: 1 });
    case "worstLogLoss":
      return of({ type: "multiclassLogLoss" }, tail);
    case "nuSvr":
      return of({ type: "absoluteError" }, tail);
    case "ridge":
      return of({ type: "squaredError" });
    case "huber":
      return of({ type: "huberError", delta: 0.5 });
    case "quantile":
      return of({ type: "pinball", tau: level });
    case "oneClass":
      return { ...against(tail), intercept: false };
    default:
      return inBall({ type, t });
  }
}

export function specOf(settings: Settings, rows: number): Spec {
  const { kernel, gamma, radius } = settings;
  const spec = objectiveOf(settings, normOf(settings), Math.max(1, rows));
  if (radius > 0 && slidersOf(settings).includes("radius"))
    spec.risk = { type: "worstCase", of: spec.risk, over: { type: "divergence", phi: "kl", radius } };
  if (kernel === "none") return spec;
  return { ...spec, kernel: kernel === "rbf" ? { type: kernel, gamma } : { type: kernel, gamma, degree: 3, coef0: 1 } };
}
