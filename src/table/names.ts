import { describeValue } from "../errors.js";
import { few } from "../wording.js";

/** Names with the same key are taken as one name, unless a table holds both. */
export const nameKey = (name: string) =>
  name
    .normalize()
    .toLowerCase()
    .replace(/[\s_-]+/g, "");

/** The edit distance between the first 60 characters of each text. */
export function distance(a: string, b: string): number {
  let above = Array.from({ length: Math.min(b.length, 60) + 1 }, (_, j) => j);
  for (let i = 0; i < Math.min(a.length, 60); i++) {
    const row = [i + 1];
    for (let j = 1; j < above.length; j++)
      row[j] = Math.min(row[j - 1] + 1, above[j] + 1, above[j - 1] + +(a[i] !== b[j - 1]));
    above = row;
  }
  return above[above.length - 1];
}

/** The first few values, quoted. */
export const listed = (values: readonly unknown[], most = 8) => few(values, most, describeValue);

/** The end of a message about a name that is not among `names`. */
export function nearestName(name: string, names: readonly string[]): string {
  const key = nameKey(name);
  let best: string | undefined;
  let least = Math.max(1, key.length / 2) + 0.5;
  for (const candidate of names) {
    const edits = distance(key, nameKey(candidate));
    if (edits < least) [best, least] = [candidate, edits];
  }
  return best === undefined ? `choose from ${listed(names)}` : `did you mean ${describeValue(best)}?`;
}
