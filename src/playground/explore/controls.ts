// The selects and sliders, kept in step with the settings.
import { rounded } from "../../linalg/rounding.js";
import { html } from "../../report/html.js";
import { byId, say } from "../dom.js";
import {
  CHOICE_NAMES,
  CHOICES,
  menuOf,
  type Settings,
  SLIDER_NAMES,
  SLIDERS,
  type Slider,
  slidersOf,
} from "./settings.js";
import { SCENES } from "./tasks.js";

/** A logarithmic slider has this many steps to a factor of ten. */
const STEPS = 20;

const positionOf = ({ step }: Slider, value: number) => (step ? value : Math.round(STEPS * Math.log10(value)));

const valueAt = ({ step, from, to }: Slider, position: number) =>
  step ? position : Math.max(from, Math.min(to, rounded(10 ** (position / STEPS), 2)));

/** The choices and the tools of a task. What it gives no choice of is hidden. */
function showMenus(task: Settings["task"]): void {
  for (const name of CHOICE_NAMES) {
    const [select, keys] = [byId<HTMLSelectElement>(name), menuOf(task, name)];
    const choices: Record<string, readonly string[]> = CHOICES[name];
    select.replaceChildren(...keys.map((key) => new Option(choices[key][0], key)));
    (select.parentElement as HTMLElement).hidden = keys.length === 1 && name !== "risk";
  }
  const tools = SCENES[task].tools.map(
    (name, group) =>
      html`<label><input type="radio" name="tool" value="${group}"${group === 0 && html` checked`}><i class="group-${group}"></i>${name}</label>`,
  );
  byId("tools").innerHTML = html`${tools}<label><input type="radio" name="tool" value="">Erase</label>`.markup;
}

/** Returns what shows settings in the controls. */
export function attachControls(onChange: (change: Partial<Settings>) => void): (settings: Settings) => void {
  for (const name of CHOICE_NAMES) {
    const select = byId<HTMLSelectElement>(name);
    select.addEventListener("change", () => onChange({ [name]: select.value }));
  }
  for (const name of SLIDER_NAMES) {
    const slider: Slider = SLIDERS[name];
    const [min, max] = [slider.from, slider.to].map((value) => positionOf(slider, value));
    byId(`${name}-field`).insertAdjacentHTML(
      "afterbegin",
      html`<label for="${name}">${slider.name}</label><span id="${name}-value" aria-hidden="true"></span>
        <input id="${name}" type="range" min="${min}" max="${max}" step="${slider.step ?? 1}">`.markup,
    );
    const input = byId<HTMLInputElement>(name);
    input.addEventListener("input", () => onChange({ [name]: valueAt(slider, input.valueAsNumber) }));
  }
  let task: Settings["task"] | undefined;
  return (settings) => {
    if (settings.task !== task) showMenus(settings.task);
    task = settings.task;
    const used = slidersOf(settings);
    for (const name of CHOICE_NAMES) byId<HTMLSelectElement>(name).value = settings[name];
    for (const name of SLIDER_NAMES) {
      const [input, text] = [byId<HTMLInputElement>(name), String(settings[name])];
      byId(`${name}-field`).hidden = !used.includes(name);
      say(byId(`${name}-value`), text);
      input.ariaValueText = text;
      if (valueAt(SLIDERS[name], input.valueAsNumber) !== settings[name])
        input.valueAsNumber = positionOf(SLIDERS[name], settings[name]);
    }
  };
}
