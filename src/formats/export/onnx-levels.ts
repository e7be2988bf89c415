// A category's level in ONNX, whose only way to ignore letter case and spaces, whatever the locale, is a pattern of RE2.
import type { Level } from "../../encoders/expression.js";
import { matchersOf } from "../../encoders/levels.js";
import { describeValue } from "../../errors.js";
import { ELEMENT, type Graph } from "./onnx-graph.js";
import { refuse, WITH_PREPARATION } from "./parts.js";

/** Letters in one pattern. RE2 compiles no more than some hundred thousand instructions. */
const MOST_LETTERS = 100_000;
const BLANKS = String.raw`[\s\pZ\x{feff}]*`;

const escaped = (letter: string) =>
  letter === " " ? String.raw`[ \x{a0}]` : `\\x{${letter.codePointAt(0)?.toString(16)}}`;

/** As in `levelKey`, a whole number may have a plus sign, and zeros after a mark unless they are three. */
function patternOf(spelling: string): string {
  const literal = spelling.replace(/[^a-z\d]/giu, escaped);
  return /^-?\d+$/.test(spelling) ? String.raw`\+?${literal}(?:[.,](?:00?|0{4,}))?` : literal;
}

/** The place of each cell's level, counted from 1, or 0. One pattern finds each of its binary digits. */
export function levelPlaces(graph: Graph, cells: string, { column, levels }: Level): string {
  const keys = [...matchersOf(levels).byKey].map(([key, k]) => ({
    place: k + 1,
    spellings: [...new Set([key, key.normalize("NFD"), ...(/\P{ASCII}/u.test(key) ? [levels[k]] : [])])],
  }));
  let places = "";
  for (let digit = 1; digit === 1 || digit <= levels.length; digit *= 2) {
    const spellings = keys.flatMap(({ place, spellings }) => (place & digit ? spellings : []));
    if (spellings.join("").length > MOST_LETTERS)
      refuse("onnx", `the ${levels.length} levels of ${describeValue(column)}`, WITH_PREPARATION);
    const pattern = `(?i)${BLANKS}(?:${spellings.map(patternOf).join("|")})${BLANKS}`;
    const matches = graph.node("Cast", [graph.node("RegexFullMatch", [cells], { pattern })], { to: ELEMENT.double });
    places = places ? graph.node("Add", [places, graph.node("Mul", [matches, graph.doubles([digit])])]) : matches;
  }
  return places;
}
