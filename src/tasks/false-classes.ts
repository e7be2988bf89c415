// Labels that would pass for a class of their own, and quietly turn two classes into three.
import { describeValue, InputError } from "../errors.js";
import { distance, listed } from "../table/names.js";
import { isUnknownWord } from "../table/numbers.js";

interface Found {
  readonly label: string | number | boolean;
  readonly weight: number;
}

/** A slip of the keyboard is at least this many times rarer than the word that was meant. */
const SLIP_RARITY = 30;

const plain = ({ label }: Found) => String(label).normalize("NFKC").replace(/\.$/, "").toLowerCase();
const letters = (word: string) => [...word].sort().join("");

/** One letter is wrong, or two are swapped. Short words and codes with digits differ that little on purpose. */
function isSlip(typed: string, meant: string): boolean {
  if (meant.length < 5 || /\d|\P{L}\p{L}{1,2}$/u.test(meant) || Math.abs(typed.length - meant.length) > 1) return false;
  return distance(typed, meant) <= (letters(typed) === letters(meant) ? 2 : 1);
}

/** NA is North America, or Namibia, beside codes such as EU and AP, or EMEA, APAC and LATAM. */
function isCodeAmong(label: string, others: readonly string[]): boolean {
  const code = others.length > 2 ? /^[A-Z]{2,5}$/ : /^[A-Z]{2}$/;
  return label === "NA" && others.every((other) => code.test(other));
}

/** Refuses a word for "unknown", and a second spelling of a class. */
export function checkClasses(where: string, found: readonly Found[]): void {
  const labels = found.map(({ label }) => String(label));
  const others = labels.filter((label) => !isUnknownWord(label));
  const unknown = labels.find((label) => isUnknownWord(label) && !isCodeAmong(label, others));
  if (unknown !== undefined)
    throw new InputError(
      `${where} has ${describeValue(unknown)}, which stands for a missing value; ` +
        "drop those rows, or rename it if it is a class",
    );
  const words = found.map(plain);
  found.forEach(({ label, weight }, k) => {
    const twin = found.find((other, j) =>
      words[j] === words[k]
        ? j > k
        : found.length > 2 && other.weight >= SLIP_RARITY * weight && isSlip(words[k], words[j]),
    );
    if (twin)
      throw new InputError(
        `${where} has ${listed([label, twin.label])}, which look like one class; spell them alike, or further apart`,
      );
  });
}
