// The parts of a page that needs no network and no script.
import { type Content, Html, html } from "./html.js";
import layout from "./report.css" with { type: "text" };
import theme from "./theme.css" with { type: "text" };

/** Filled in by the build. */
declare const RISKSVM_VERSION: string;

export const page = (title: string, opening: Content, sections: Content) =>
  html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<link rel="icon" href="data:,">
<title>${title}</title>
<style>${new Html(theme + layout)}</style>
</head>
<body>
<main>
<header><h1>${title}</h1>${opening}</header>
${sections}
<footer class="note">Made by risksvm ${RISKSVM_VERSION}.</footer>
</main>
</body>
</html>
`.markup;

/** Nothing, if none of its panels applies. */
export const section = (title: string, panels: readonly Content[]) =>
  panels.some(Boolean) && html`<section><h2>${title}</h2><div class="panels">${panels}</div></section>\n`;

export const panel = (title: string, caption: string, body: Content, { wide = false } = {}) =>
  html`<figure${wide && html` class="wide"`}><figcaption><h3>${title}</h3><p>${caption}</p></figcaption><div>${body}</div></figure>\n`;

export const callout = (finding: string, meaning: string, { warning = false } = {}) =>
  html`<p class="callout${warning && " warning"}"><strong>${finding}</strong> ${meaning}</p>`;

export const tiles = (figures: readonly (readonly [name: string, value: string, meaning: string])[]) =>
  html`<dl class="tiles">${figures.map(
    ([name, value, meaning]) => html`<div><dt>${name}</dt><dd>${value}</dd><dd class="note">${meaning}</dd></div>`,
  )}</dl>`;

export const definitions = (pairs: readonly (readonly [string, string])[]) =>
  html`<dl class="account">${pairs.map(([term, text]) => html`<dt>${term}</dt><dd>${text}</dd>`)}</dl>`;

/** The first cell of a row is its name. */
export function table(headings: readonly string[], rows: readonly (readonly Content[])[]): Html {
  const head = headings.map((heading) => html`<th scope="col">${heading}</th>`);
  const body = rows.map(
    ([name, ...cells]) => html`<tr><th scope="row">${name}</th>${cells.map((cell) => html`<td>${cell}</td>`)}</tr>`,
  );
  return html`<div class="scroll"><table><thead><tr>${head}</tr></thead><tbody>${body}</tbody></table></div>`;
}
