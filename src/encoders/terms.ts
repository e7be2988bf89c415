// Splits texts into terms: words, and pairs of neighbouring words.
import { describeValue, InputError } from "../errors.js";
import { withRoom } from "../table/builder.js";
import { categoriesOf } from "../table/cells.js";
import { type Column, once } from "../table/table.js";

const WORD = /[\p{L}\p{N}][\p{L}\p{M}\p{N}]*(?:'\p{L}+)*|\p{Extended_Pictographic}/gu;
/** Scripts that put no spaces between words. */
const UNSPACED = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Thai}\p{sc=Lao}\p{sc=Khmer}\p{sc=Myanmar}]/u;
/** A longer run of letters is a key or a hash. */
const LONGEST_WORD = 40;
/** All that a JavaScript Map holds. */
const MAX_TERMS = 2 ** 24 - 1;

let segmenter: Intl.Segmenter | undefined;

/** The segmenter is far slower than a pattern, so it gets only the runs that need its dictionaries. */
function segments(run: string): string[] {
  if (!UNSPACED.test(run)) return [run];
  segmenter ??= new Intl.Segmenter("en", { granularity: "word" });
  return Array.from(segmenter.segment(run), ({ segment }) => segment);
}

export function wordsOf(text: string): string[] {
  const runs = text.normalize("NFKC").toLowerCase().replaceAll("’", "'").match(WORD) ?? [];
  return (UNSPACED.test(text) ? runs.flatMap(segments) : runs).filter((word) => word.length <= LONGEST_WORD);
}

/** The terms of a column. Distinct text t has `ids` and `counts` from `starts[t]` to `starts[t + 1]` − 1. */
export interface Terms {
  /** A pair has a space between its words. */
  readonly idOf: ReadonlyMap<string, number>;
  /** Each row's distinct text. */
  readonly codes: Int32Array;
  readonly starts: Int32Array;
  readonly ids: Int32Array;
  readonly counts: Int32Array;
}

/** Once for each column, since every fold needs them. */
export const termsOf = once((column: Column): Terms => {
  const { levels, codes } = categoriesOf({ source: "", rowCount: 0, columns: [column] }, column.name);
  const idOf = new Map<string, number>();
  const starts = new Int32Array(levels.length + 1);
  // `latest` is 1 + the place of each term's last entry.
  let [ids, counts, latest] = [0, 0, 0].map(() => new Int32Array(1024));
  let end = 0;
  const add = (term: string, start: number) => {
    const id = idOf.get(term) ?? idOf.size;
    if (id === idOf.size) idOf.set(term, id);
    if (latest[id] <= start) {
      ids[end] = id;
      latest[id] = ++end;
    }
    counts[latest[id] - 1]++;
  };
  for (const [t, text] of levels.entries()) {
    const words = wordsOf(text);
    const most = 2 * words.length;
    if (idOf.size + most > MAX_TERMS)
      throw new InputError(
        `column ${describeValue(column.name)} has over ${MAX_TERMS} distinct words and pairs, which is the limit; use fewer rows`,
        { code: "limit", column: column.name },
      );
    [ids, counts, latest] = [
      withRoom(ids, end + most),
      withRoom(counts, end + most),
      withRoom(latest, idOf.size + most),
    ];
    for (let k = 0; k < words.length; k++) {
      add(words[k], starts[t]);
      if (k > 0) add(`${words[k - 1]} ${words[k]}`, starts[t]);
    }
    starts[t + 1] = end;
  }
  return { idOf, codes, starts, ids, counts };
});
