// Tells free text from categories and from ids: its cells seldom repeat, but its words do.

import { scattered } from "../linalg/order.js";
import type { Categories } from "../table/cells.js";
import { distinctness, isNamedAsCode, wordsOfName } from "./ids.js";
import { wordsOf } from "./terms.js";

const PROBES = 2000;
/** Up to this many values, each with a few rows, are better learned as levels. */
const MOST_LEVELS = 100;
/** People and their addresses have words in common too, and do not belong in a model. */
const PERSONAL_NAME =
  /(^| )(address|street|surname|e ?mail address|url|customer|client|patient|applicant|passenger|author|contact)$|^((full|first|last|given|family|middle|user|customer|client|patient|applicant|employee|person|contact) ?)?name$/;

export function isFreeText(name: string, categories: Categories): boolean {
  const { filled, distinct } = distinctness(categories);
  const isVaried =
    distinct >= Math.max(10, filled / 2) || distinct > Math.max(MOST_LEVELS, Math.min(filled / 10, 1000));
  if (!isVaried) return false;
  const { levels } = categories;
  const some =
    levels.length <= PROBES
      ? levels
      : Array.from({ length: PROBES }, (_, k) => levels[Math.floor(scattered(k) * levels.length)]);
  const texts = [...new Set(some)].filter(Boolean);
  const uses = new Map<string, number>();
  let [words, phrases] = [0, 0];
  for (const text of texts) {
    const own = wordsOf(text).filter((word) => !/\d/.test(word));
    for (const word of new Set(own)) uses.set(word, (uses.get(word) ?? 0) + 1);
    words += own.length;
    // Keys, paths and e-mail addresses have several words, but with signs between them and no space.
    phrases += +(own.length > 1 && (/\s/.test(text) || /[\u0e00-\u17ff\u3040-\u9fff]/.test(text)));
  }
  const recurring = [...uses.values()].filter((count) => count > 1);
  const isLong = words >= 8 * texts.length;
  if (!isLong && (PERSONAL_NAME.test(wordsOfName(name)) || isNamedAsCode(name))) return false;
  return phrases >= texts.length / 2 && recurring.length >= 5 && recurring.reduce((a, b) => a + b) >= words / 5;
}
