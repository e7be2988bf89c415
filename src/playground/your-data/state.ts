// All that the view shows. The user sets the inputs; an answer counts only while the inputs that it came from stand.
import { ROLES, type Values } from "./fields.js";
import type { Predictions, Trained } from "./jobs.js";
import type { Preview } from "./preview.js";
import type { Problem } from "./problem.js";

/** A file, and how it is read. */
export interface Source {
  /** Tells files apart in the worker, which gets a new copy with each message. */
  readonly id: number;
  readonly file: File;
  readonly reading: Values;
}

export interface Setup {
  readonly values: Values;
  /** By column: its key in `ROLES`. */
  readonly roles: ReadonlyMap<string, string>;
}

/** Where the model comes from: a press of Train, or a model file. After a reload, its report comes along. */
export type Order =
  { readonly training: Source; readonly setup: Setup } | { readonly file: File; readonly page?: string };

export interface Answer<Value> {
  readonly value?: Value;
  readonly problem?: Problem;
  readonly notices: readonly string[];
}

interface Results {
  preview: Preview;
  model: Trained;
  report: string;
  predictions: Predictions;
}

export type Job = keyof Results;
export type Slot = "training" | "heldOut" | "scoring";

export interface State extends Partial<Record<Slot, Source>> {
  readonly setup: Setup;
  readonly order?: Order;
  /** The column by whose groups the report gives results. */
  readonly by?: string;
  readonly answers: { readonly [J in Job]?: Answer<Results[J]> & { readonly inputs: readonly unknown[] } };
  readonly running?: { readonly job: Job; readonly text: string; readonly share?: number };
}

export const EMPTY: State = { setup: { values: {}, roles: new Map() }, answers: {} };

/** What each job works from, or nothing if it cannot run yet. */
export function inputsOf(state: State, job: Job): readonly unknown[] | undefined {
  const { training, heldOut, scoring, setup, order, by } = state;
  if (job === "preview") return training && [training, setup];
  if (job === "model") return order && [order];
  const model = answerTo(state, "model")?.value;
  if (job === "predictions") return model && scoring && [model, scoring];
  return model && (heldOut ?? training) && [model, heldOut, by];
}

export const stands = (state: State, job: Job, inputs: readonly unknown[]) =>
  inputsOf(state, job)?.every((input, k) => input === inputs[k]) ?? false;

export function answerTo<J extends Job>(state: State, job: J): State["answers"][J] {
  const answer = state.answers[job];
  return answer && stands(state, job, answer.inputs) ? answer : undefined;
}

export const nextJob = (state: State) =>
  (["preview", "model", "predictions", "report"] as const).find((job) => inputsOf(state, job) && !answerTo(state, job));

/** The report on the model as it stands. */
export const pageOf = (state: State) =>
  inputsOf(state, "report")
    ? answerTo(state, "report")?.value
    : state.order && "page" in state.order
      ? state.order.page
      : undefined;

/** The setup with a column in another role, or in none. A role for one column passes to it. */
export function withRole({ values, roles }: Setup, column: string, role: string): Setup {
  const kept = [...roles].filter(([other, own]) => other !== column && (own !== role || ROLES[role].list));
  return { values, roles: new Map(role ? [...kept, [column, role]] : kept) };
}
