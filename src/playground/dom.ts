// Small helpers for the page. Text from data or from the URL goes in by `textContent`, and never as markup.

export const byId = <Kind extends HTMLElement = HTMLElement>(id: string) => document.getElementById(id) as Kind;

/** Shows the element with this text, or hides it if there is none. */
export function say(element: HTMLElement, text = ""): void {
  if (element.textContent !== text) element.textContent = text;
  element.hidden = text === "";
}

export function download(name: string, contents: string, type: string): void {
  const href = URL.createObjectURL(new Blob([contents], { type }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The part of the URL after the #, which a browser never sends to a server. */
export const urlFields = () => new URLSearchParams(location.hash.slice(1));
