// Markup in which whatever is interpolated stays text, unless it is markup itself.
import { isolated } from "./words.js";

export class Html {
  constructor(readonly markup: string) {}
}

export type Content = Html | string | number | false | undefined | readonly Content[];

function markupOf(content: Content): string {
  if (content instanceof Html) return content.markup;
  if (typeof content === "object") return content.map(markupOf).join("");
  if (content === false || content === undefined) return "";
  return isolated(String(content)).replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

export const html = (parts: TemplateStringsArray, ...contents: Content[]) =>
  new Html(parts.map((part, k) => part + markupOf(contents[k])).join(""));
