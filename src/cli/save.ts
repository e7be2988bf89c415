// How the commands that train end.
import { modelText } from "../formats/write.js";
import { certificateOf, descriptionOf } from "../model/description.js";
import type { Model } from "../model/model.js";
import { flagFor } from "./flags.js";
import { deliver, printJson, printLine } from "./output.js";

export interface SaveFlags {
  readonly out: string;
  readonly json?: boolean;
}

/** Writes the model and gives its description. `start` is when the command began, by `performance.now()`. */
export async function saveModel(
  model: Model,
  { out, json }: SaveFlags,
  start: number,
  preface?: string,
): Promise<void> {
  await deliver(out, [modelText(model)]);
  const seconds = (performance.now() - start) / 1000;

  const lines = [...descriptionOf(model.data, flagFor), ["Saved", `${out}, after ${seconds.toFixed(2)} s`]];
  const text = [...(preface ? [preface] : []), ...lines.map(([heading, line]) => heading.padEnd(12) + line)].join("\n");
  if (!json && out !== "-") return printLine(text);
  console.error(text);
  if (out === "-") return;
  const { task, label, training, calibration, decision, tuning } = model.data;
  await printJson({
    ...certificateOf(model.data),
    seconds,
    out,
    task,
    label,
    ...training,
    calibration,
    decision,
    tuning,
  });
}
