// Seeded tables of every kind of column, in the spellings that people use, now and then with a cell that is wrong.
import { uniform } from "../exports/models.js";

const two = (value) => String(value).padStart(2, "0");
const grouped = (value, locale) => value.toLocaleString(locale, { minimumFractionDigits: 2, maximumFractionDigits: 2 });
const MONTHS = "January February March April May June July August September October November December".split(" ");

/** Each spells a number. Those of `plain` need no regular expression. */
const NUMBERS = {
  plain: [
    (x) => String(x),
    (x) => x.toFixed(0),
    (x) => x.toExponential(5).toUpperCase(),
    (x) => (x < 0 ? x.toFixed(1) : `+${x.toFixed(1)}`),
    (x) => ` ${x.toFixed(2)}\u00a0`,
    (x) => (x / 1e5).toFixed(6).replace("0.", "."),
    (x) => x.toFixed(2).replace(".", ","),
    (x) => grouped(x, "en"),
    (x) => `${grouped(x, "de")} €`,
    (x) => `${x < 0 ? "-" : ""}$${grouped(Math.abs(x), "en")}`,
    (x) => `${(x / 1e3).toFixed(1)}%`,
  ],
  other: [
    (x) => (x < 0 ? `($${grouped(-x, "en")})` : `$${grouped(x, "en")}`),
    (x) => (x < 0 ? `${grouped(-x, "de")}-` : grouped(x, "de")),
    (x) => grouped(x, "fr").replace("-", "−"),
    (x) => grouped(x, "de-CH"),
    (x) => `Rs. ${grouped(20 * x, "en-IN")}`,
    (x) => `USD ${x.toFixed(2)}`,
    (x, i) => `${x.toFixed(1)} ${i % 2 ? "months" : "Month"}`,
  ],
};

/** Each spells the year, month, day, hour and minute. */
const DATES = {
  plain: [
    (y, m, d) => `${y}-${two(m)}-${two(d)}`,
    (y, m, d, h, n) => `${y}-${two(m)}-${two(d)} ${two(h)}:${two(n)}:07`,
    (y, m, d, h, n) => `${y}-${two(m)}-${two(d)}T${two(h)}:${two(n)}:07.25Z`,
    (y, m, d, h, n) => `${y}-${two(m)}-${two(d)} ${two(h)}:${two(n)}:00 UTC`,
    (y, m, d, h, n) => `${y}-${two(m)}-${two(d)} ${two(h)}:${two(n)}:00 ${d % 2 ? "+01:00" : "-03:30"}`,
    (y, m, d, h, n) => `${y}/${two(m)}/${two(d)} ${two(h)}:${two(n)}:00`,
  ],
  other: [
    (y, m, d, h, n) => `${y}-${m}-${d} ${h % 12 || 12}:${two(n)} ${h < 12 ? "AM" : "PM"}`,
    (y, m, d, h, n) => `${m}/${d}/${two(y % 100)} ${h}:${two(n)}`,
    (y, m, d) => `${two(d)}/${two(m)}/${y}`,
    (y, m, d) => `${d}.${m}.${y}`,
    (y, m, d) => `${two(d)}-${two(m)}-${two(y % 100)}`,
    (y, m, d, h, n) => `${d} ${MONTHS[m - 1].slice(0, 3)} ${y} ${two(h)}:${two(n)}`,
    (y, m, d) => `${two(d)}${MONTHS[m - 1].slice(0, 3).toUpperCase()}${y}`,
    (y, m, d) => `${MONTHS[m - 1]} ${d}th, ${y}`,
    (y, m, d, h, n) => `Tue, ${d} ${MONTHS[m - 1].slice(0, 3)} ${y} ${two(h)}:${two(n)}:00 ${d % 2 ? "EST" : "+0530"}`,
    (y, m, d) => `${y}年${m}月${d}日`,
    (y, m) => `${MONTHS[m - 1].slice(0, 3)}-${y}`,
    (y, m) => `${y}-${two(m)}`,
    (_, __, ___, h, n) => `${h}:${two(n)}`,
  ],
};

const LEVELS = [
  ["rent", "Rent ", "own", "it's", 'a "b", c', "NA", "", "a\\b%_"],
  ["été", "ÉTÉ", "e\u0301te\u0301", "ΟΔΟΣ", "οδος", "İzmir", "Straße", "東京", "Жук", "жук"],
  ["1", "1.0", "+1", "2", "2.00", "3+", "3+", "3+"],
  ["01", "02", "10", "07"],
  ["1.1", "1.10", "1.2", "beta", "beta", "beta"],
  ["yes", "No", "YES"],
  ["true", "false"],
  ["08:00", "12:30", "17:45"],
];

const MISSING = ["", "NA", "n/a", "NaN", "null", "?", " "];
const BAD_NUMBERS = ["-nan", "inf", "-Infinity", "1e999", "1_000", "0x1F", "1d", "+-1", "1,23,4.5", "1.2.3", "--5"];
const BAD_DATES = ["2023-02-30", "2023-13-01", "2023-01-01 10:61", "infinity", "epoch", "now", "20230101", "12:00 x"];

/** The columns hold texts. With `plain`, they have only the spellings that every dialect reads. */
export function randomTable(seed, { plain = false, rows = 60 } = {}) {
  const random = uniform(Math.imul(seed + 1, 0x9e3779b1));
  const below = (count) => Math.floor(random() * count);
  const pick = (list) => list[below(list.length)];
  /** Successive seeds take the spellings in turn, so that a few dozen cover them all. */
  const inTurn = (spellings) => {
    const list = plain ? spellings.plain : [...spellings.other, ...spellings.plain];
    return list[seed % list.length];
  };
  const column = (cell) => Array.from({ length: rows }, (_, i) => cell(i));
  const withGaps = (cell) => column((i) => (i > 0 && random() < 0.1 ? pick(MISSING) : cell(i)));
  const [spellNumber, spellDate, levels] = [inTurn(NUMBERS), inTurn(DATES), LEVELS[seed % LEVELS.length]];
  const firstYear = pick([1950, 1990, 2015]);
  const columns = {
    amount: withGaps((i) => spellNumber(60_000 * random() - 20_000, i)),
    "seen at": withGaps(() => spellDate(firstYear + below(15), 1 + below(12), 1 + below(28), below(24), below(60))),
    _c: column(() => pick(levels)),
    y: column((i) => ["bad", "good", "fair"][i % (2 + (seed % 2))]),
  };
  const spoilt = [
    { ...columns, amount: columns.amount.with(below(rows), BAD_NUMBERS[seed % BAD_NUMBERS.length]) },
    { ...columns, "seen at": columns["seen at"].with(below(rows), BAD_DATES[seed % BAD_DATES.length]) },
  ];
  return { columns, spoilt };
}

export const csvOf = (columns, delimiter = ",") =>
  [Object.keys(columns), ...Object.values(columns)[0].map((_, i) => Object.values(columns).map((cells) => cells[i]))]
    .map((cells) => `${cells.map((cell) => `"${cell.replaceAll('"', '""')}"`).join(delimiter)}\n`)
    .join("");

const literal = (cell) => (cell === "" ? "NULL" : `'${cell.replaceAll("'", "''")}'`);

/** Statements that make the table `data`, with the rows' numbers as `i`. A column is text unless `types` names it. */
export function statementsFor(columns, types = {}) {
  const names = Object.keys(columns);
  const typeOf = (name) => types[name] ?? "VARCHAR";
  const cellsAt = (i) =>
    names.map((name) =>
      types[name] ? `CAST(${literal(columns[name][i])} AS ${types[name]})` : literal(columns[name][i]),
    );
  const rows = columns[names[0]].map((_, i) => `(${i}, ${cellsAt(i)})`);
  const declared = names.map((name) => `"${name}" ${typeOf(name)}`);
  return `DROP TABLE IF EXISTS data; CREATE TABLE data (i INTEGER, ${declared}); INSERT INTO data VALUES ${rows}`;
}
