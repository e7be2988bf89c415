// Labels that would pass for a class of their own, and quietly turn two classes into three.
import { describeValue, InputError } from "../errors.js";
import { distance, listed } from "../table/names.js";
import { isUnknownWord } from "../table/numbers.js";

export interface Found {
  readonly label: string | number | boolean;
  readonly weight: number;
  /** If they differ from the weight. */
  readonly rows?: number;
}

/** A slip of the keyboard is at least this many times rarer than the word that was meant. */
const SLIP_RARITY = 30;
/** The same for a word that only one row has. */
const LONE_RARITY = 10;

/** A word that is only one letter off is meant if it comes more often than this, and is not far rarer still. */
const MOST_SLIPS = 2;
const FAR_RARER = 200;
/** Shorter words and codes often differ by a letter, or by its case, on purpose. */
const SHORTEST_WORD = 5;

const plain = ({ label }: Found) => String(label).normalize("NFKC").replace(/\.$/, "").toLowerCase();
const letters = (word: string) => [...word].sort().join("");

/** One letter is wrong, or two are swapped. Codes with digits differ that little on purpose. */
function isSlip(typed: string, meant: string, isScarce: boolean): boolean {
  if (typed === meant) return isScarce;
  if (meant.length < SHORTEST_WORD || /\d|\P{L}\p{L}{1,2}$/u.test(meant)) return false;
  const allowed = letters(typed) === letters(meant) ? 2 : +isScarce;
  return Math.abs(typed.length - meant.length) <= 1 && distance(typed, meant) <= allowed;
}

const KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm";

/** A letter of a short word is dropped or added, two are swapped, or the next key is hit. A code in capitals is no word. */
function isShortSlip(typed: string, meant: string): boolean {
  if (!/^\p{L}\p{Ll}+$/u.test(meant)) return false;
  const [own, word] = [typed.toLowerCase(), meant.toLowerCase()];
  if (own.length !== word.length) return distance(own, word) === 1;
  const at = [...own].findIndex((letter, k) => letter !== word[k]);
  const isNextKey = KEYBOARD.includes(own[at] + word[at]) || KEYBOARD.includes(word[at] + own[at]);
  return distance(own, word) <= (letters(own) === letters(word) ? 2 : +isNextKey);
}

/** NA is North America, or Namibia, beside codes such as EU and AP, or EMEA, APAC and LATAM. */
function isCodeAmong(label: string, others: readonly string[]): boolean {
  const code = others.length > 2 ? /^[A-Z]{2,5}$/ : /^[A-Z]{2}$/;
  return label === "NA" && others.every((other) => code.test(other));
}

/** Refuses a word for "unknown", and a second spelling of a class, unless the user named it as the positive one. */
export function checkClasses(column: string, found: readonly Found[], positive?: Found["label"]): void {
  const refusal = (complaint: string) =>
    new InputError(
      (option) =>
        `the label column ${describeValue(column)} has ${complaint}, or give ${option("categorical", column)} ` +
        "to take each label as a class",
      { code: "ambiguous", column },
    );
  const labels = found.map(({ label }) => String(label));
  const others = labels.filter((label) => !isUnknownWord(label));
  const unknown = labels.find((label) => isUnknownWord(label) && label !== positive && !isCodeAmong(label, others));
  if (unknown !== undefined)
    throw refusal(`${describeValue(unknown)}, which stands for a missing value; drop those rows`);
  const words = found.map(plain);
  found.forEach(({ label, weight, rows = weight }, k) => {
    const isTwin = (other: Found, j: number) => {
      const isSymbol = words[k].length < SHORTEST_WORD && labels[j].toLowerCase() === labels[k].toLowerCase();
      if (words[j] === words[k] && !isSymbol) return j > k;
      const isScarce = rows <= MOST_SLIPS || other.weight >= FAR_RARER * weight;
      if (found.length < 3 || other.weight < (rows === 1 ? LONE_RARITY : SLIP_RARITY) * weight) return false;
      const isThird = isScarce && found.length === 3;
      return isSlip(words[k], words[j], isScarce) || (isThird && isShortSlip(labels[k], labels[j]));
    };
    const twin = found.find(isTwin);
    if (twin) throw refusal(`${listed([label, twin.label])}, which look like one class; spell them alike`);
  });
}
