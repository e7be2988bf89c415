// The pieces of which the view is made. Whatever they interpolate stays text.
import { html, nothing } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { isolated } from "../../report/words.js";
import { type Choices, type Facts, type Fields, fieldFor, NO_FACTS, ROLES, type Values, valuesOf } from "./fields.js";
import type { Excerpt } from "./preview.js";
import type { Problem } from "./problem.js";

const valueIn = (event: Event) => (event.target as HTMLInputElement).value;

export const capitalised = (text: string) =>
  text.replace(/^[a-z](?=[a-z]*\b(?![.\d_-]))/, (first) => first.toUpperCase());

export const select = (choices: Choices, value: string, onChange: (value: string) => void, name?: string) =>
  html`<select aria-label=${name ?? nothing} @change=${(event: Event) => onChange(valueIn(event))}>
    ${choices.some(([key]) => key === value) ? nothing : html`<option value=${value} .selected=${live(true)}>${value || "Choose…"}</option>`}
    ${choices.map(([key, text]) => html`<option value=${key} .selected=${live(key === value)}>${text}</option>`)}
  </select>`;

/** Some fields with their values, and where a change goes. */
export interface Form {
  readonly fields: Fields;
  readonly chosen: Values;
  readonly facts?: Facts;
  onChange(values: Values): void;
}

export function setField({ fields, chosen, onChange }: Form, key: string, value: string): void {
  const cleared = fields[key].clears?.map((other) => [other, undefined]) ?? [];
  onChange({ ...chosen, ...Object.fromEntries(cleared), [key]: value });
}

/** The controls of those of the named fields that apply. */
export function controls(form: Form, keys = Object.keys(form.fields)) {
  const { fields, chosen, facts = NO_FACTS } = form;
  const values = valuesOf(fields, chosen, facts);
  return keys.map((key) => {
    const value = values[key];
    if (value === undefined) return nothing;
    const { name, choices, placeholder, range } = fields[key];
    const set = (next: string) => setField(form, key, next);
    const onText = (event: Event) => set(valueIn(event));
    // A number counts as it is typed. A text waits until it is whole, since the file is then read again.
    const control = choices
      ? select(choices(facts, values), value, set, name)
      : range
        ? html`<input type="number" min=${range[0]} max=${range[1] ?? nothing} step="any" placeholder=${value} .value=${live(chosen[key] ?? value)} @input=${onText}>`
        : html`<input placeholder=${placeholder ?? nothing} .value=${value} @change=${onText}>`;
    return html`<label class="field">${name}${control}</label>`;
  });
}

/** The message, with a control for each option that it names. `setRole` is given where columns have roles. */
export function problemBox(
  problem: Problem | undefined,
  forms: readonly Form[],
  setRole?: (column: string, role: string) => void,
) {
  if (!problem) return nothing;
  const { message, options, column } = problem;
  const roleButtons = options.flatMap((role) =>
    role in ROLES && column !== undefined && setRole
      ? [html`<button type="button" @click=${() => setRole(column, role)}>${column}: ${ROLES[role].name}</button>`]
      : [],
  );
  const fields = forms.flatMap((form) => {
    const named = options
      .flatMap((name) => fieldFor(form.fields, name) ?? [])
      .flatMap((key) => [form.fields[key].parent ?? key, key]);
    return controls(form, [...new Set(named)]);
  });
  const remedies = [...roleButtons, ...fields];
  return html`<div class="callout warning problem" role="alert">
    <p>${isolated(capitalised(message))}.</p>${remedies.length > 0 ? html`<div class="remedies">${remedies}</div>` : nothing}
  </div>`;
}

export const noticeList = (notices: readonly string[] = []) =>
  html`<ul class="note notices" role="status">${notices.map((notice) => html`<li>${isolated(capitalised(notice))}</li>`)}</ul>`;

export function fileButton(text: string, onFile: (file: File) => void) {
  const onChange = (event: Event) => {
    const input = event.target as HTMLInputElement;
    const file = input.files?.[0];
    // The same file may be chosen again once it is mended.
    input.value = "";
    if (file) onFile(file);
  };
  return html`<label class="button">${text}<input type="file" @change=${onChange}></label>`;
}

/** `under` goes below each column's name, and `fault` marks a cell or a column. */
export function excerptTable(
  name: string,
  { columns, rows }: Excerpt,
  under?: (j: number) => unknown,
  fault?: Problem,
) {
  const marked = (j: number, row?: number) => (columns[j] === fault?.column && row === fault.row ? "fault" : nothing);
  return html`<div class="excerpt" role="region" aria-label=${name} tabindex="0"><table>
    <thead><tr><td></td>${columns.map((column, j) => html`<th scope="col" class=${marked(j)}><bdi>${column}</bdi>${under?.(j)}</th>`)}</tr></thead>
    <tbody>${rows.map(
      ({ row, number, cells }) =>
        html`<tr><th scope="row">${number}</th>${cells.map((cell, j) => html`<td class=${marked(j, row)}><bdi>${cell}</bdi></td>`)}</tr>`,
    )}</tbody>
  </table></div>`;
}
