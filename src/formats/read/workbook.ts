// The sheets and cells of an xlsx file, after ECMA-376. The package read-excel-file hides what a table depends on
// (hidden sheets, merged cells, formulas without values), and fills in every cell up to the farthest one.

import { strFromU8, unzipSync } from "fflate";
import { Parser } from "saxen";
import { InputError } from "../../errors.js";
import { DAY } from "../../table/dates.js";

export type SheetCell = number | string | boolean | Date;

/** A row that has cells. Its list has holes for those that are empty. */
export interface SheetRow {
  readonly line: number;
  readonly values: SheetCell[];
}

/** The column from 0, and the row from 1. */
type Place = [column: number, line: number];

export interface Sheet {
  readonly rows: SheetRow[];
  readonly merged: [from: Place, to: Place][];
  /** The first formula for which the file holds no result. */
  readonly uncomputed?: string;
}

const MAX_PART_BYTES = 2 ** 29 - 24;
const MAX_SHEET_COLUMNS = 2 ** 14;

type Attributes = Record<string, string | undefined>;
/** By the name of an element. Each is called as its element ends, with the text that the element holds directly. */
type Handlers = Record<string, (attributes: Attributes, text: string, parent: string) => void>;

function walk(xml: string, handlers: Handlers): void {
  const open: { name: string; attributes: Attributes; text: string }[] = [{ name: "", attributes: {}, text: "" }];
  const parser = new Parser();
  parser.on("openTag", (tag, attributesOf, decode) => {
    const name = tag.slice(tag.indexOf(":") + 1);
    const attributes = (Object.hasOwn(handlers, name) && attributesOf()) || {};
    for (const key in attributes) attributes[key] = decode(attributes[key]);
    open.push({ name, attributes, text: "" });
  });
  parser.on("text", (text, decode) => {
    open[open.length - 1].text += decode(text);
  });
  parser.on("cdata", (text) => {
    open[open.length - 1].text += text;
  });
  parser.on("closeTag", () => {
    const { name, attributes, text } = open.pop() as (typeof open)[0];
    if (Object.hasOwn(handlers, name)) handlers[name](attributes, text, open[open.length - 1].name);
  });
  parser.parse(xml);
}

function placeOf(reference: string): Place {
  const letters = reference.replace(/[^A-Z]/g, "");
  const column = [...letters].reduce((sum, letter) => 26 * sum + letter.charCodeAt(0) - 64, 0) - 1;
  if (!(column < MAX_SHEET_COLUMNS)) throw new Error(`there is no cell ${reference.slice(0, 20)}`);
  return [column, Number(reference.replace(/\D/g, ""))];
}

/** Control characters are written as in _x000D_. */
const unescaped = (text: string) =>
  text.replace(/_x([\dA-F]{4})_/g, (_, code) => String.fromCharCode(Number.parseInt(code, 16)));

/** Collects the runs of a rich text, without its phonetic guide. */
function textRuns() {
  let runs = "";
  const t: Handlers[string] = (_, text, parent) => {
    if (parent !== "rPh") runs += text;
  };
  const take = () => {
    const text = unescaped(runs);
    runs = "";
    return text;
  };
  return { t, take };
}

/** For each style, whether it shows a number as a date or as a time of day. Elapsed time, as in [h]:mm, is neither. */
function stylesIn(xml: string): ("date" | "time" | undefined)[] {
  const codes = new Map<number, string>();
  const styles: ReturnType<typeof stylesIn> = [];
  const builtIn = (id: number) =>
    (id >= 18 && id <= 21) || id === 45 || id === 47
      ? "h"
      : (id >= 14 && id <= 36) || (id >= 50 && id <= 58)
        ? "d"
        : "";
  walk(xml, {
    numFmt: ({ numFmtId, formatCode = "" }) => codes.set(Number(numFmtId), formatCode),
    xf({ numFmtId }, _, parent) {
      const code = codes.get(Number(numFmtId)) ?? builtIn(Number(numFmtId));
      const shown = /\[[hms]+\]/i.test(code) ? "" : code.slice(0, 255).replace(/"[^"]*"|\[[^\]]*\]|[\\_*]./g, "");
      if (parent === "cellXfs")
        styles.push(/[dy]|mmm/i.test(shown) ? "date" : /[hs]/i.test(shown) ? "time" : undefined);
    },
  });
  return styles;
}

/** The worksheets, in the order of their tabs. Each is parsed when it is asked for. */
export function sheetsIn(bytes: Uint8Array, source: string): { name: string; hidden: boolean; read(): Sheet }[] {
  function part(path: string): string {
    const filter = ({ name, originalSize }: { name: string; originalSize: number }) => {
      if (name !== path || originalSize <= MAX_PART_BYTES) return name === path;
      const message = `${source} has a part of over 512 MiB, which is the limit; save the sheet as CSV`;
      throw new InputError(message, { code: "limit" });
    };
    return strFromU8(unzipSync(bytes, { filter })[path] ?? new Uint8Array());
  }
  const links = new Map<string | undefined, { type: string; path: string }>();
  walk(part("xl/_rels/workbook.xml.rels") || "<none/>", {
    Relationship: ({ Id, Type = "", Target = "" }) =>
      links.set(Id, {
        type: Type.replace(/.*\//, ""),
        path: Target.startsWith("/") ? Target.slice(1) : `xl/${Target}`,
      }),
  });
  if (links.size === 0) throw new Error("it is a zip archive, but holds no workbook");
  const linked = (kind: string) => part([...links.values()].find(({ type }) => type === kind)?.path ?? "") || "<none/>";

  const strings: string[] = [];
  const runs = textRuns();
  walk(linked("sharedStrings"), { t: runs.t, si: () => strings.push(runs.take()) });
  const styles = stylesIn(linked("styles"));
  const isOn = (flag?: string) => flag === "1" || flag === "true";
  let [from1904, recomputes] = [false, false];

  function numberIn(text: string, style: number): SheetCell {
    const serial = Number(text);
    if (!styles[style] || !(serial >= 0 && serial < 3e6)) return Number.isNaN(serial) ? text : serial;
    // Day 60 is 29 February 1900, which never was.
    const date = new Date(Math.round(DAY * (serial - (from1904 ? 24_107 : serial < 60 ? 25_568 : 25_569))));
    return styles[style] === "time" && serial < 1 ? date.toJSON().slice(11, 23).replace(".000", "") : date;
  }

  function read(path: string): Sheet {
    const [rows, merged]: [SheetRow[], Sheet["merged"]] = [[], []];
    let values: SheetCell[] = [];
    let [line, column, stored, isFormula] = [0, -1, "", false];
    let uncomputed: string | undefined;
    let zeroFormula: string | undefined | false;
    walk(part(path), {
      t: runs.t,
      v(_, text) {
        stored = text;
      },
      f(_, __, parent) {
        isFormula = parent === "c";
      },
      c({ r, t = "n", s }) {
        column = r ? placeOf(r)[0] : column + 1;
        const text = t === "s" && stored ? strings[Number(stored)] : runs.take() || unescaped(stored);
        if (isFormula && !text && t !== "str") uncomputed ??= r ?? `${column + 1} of a row`;
        if (isFormula) zeroFormula = stored === "0" && (zeroFormula ?? r);
        if (text?.trim()) values[column] = t === "n" ? numberIn(text, Number(s ?? 0)) : t === "b" ? isOn(text) : text;
        [stored, isFormula] = ["", false];
      },
      row({ r }) {
        line = r ? Number(r) : line + 1;
        if (values.length > 0) rows.push({ line, values });
        [values, column] = [[], -1];
      },
      mergeCell: ({ ref = "" }) => ref.includes(":") && merged.push(ref.split(":").map(placeOf) as [Place, Place]),
    });
    // Some writers store 0 for every formula, and ask to have them computed when the file is opened.
    return { rows, merged, uncomputed: uncomputed ?? ((recomputes && zeroFormula) || undefined) };
  }

  const sheets: ReturnType<typeof sheetsIn> = [];
  walk(part("xl/workbook.xml"), {
    workbookPr({ date1904 }) {
      from1904 ||= isOn(date1904);
    },
    calcPr({ fullCalcOnLoad }) {
      recomputes = isOn(fullCalcOnLoad);
    },
    sheet({ name = "", state = "visible", ...others }) {
      const link = links.get(Object.entries(others).find(([key]) => key.endsWith(":id"))?.[1]);
      if (link?.type === "worksheet") sheets.push({ name, hidden: state !== "visible", read: () => read(link.path) });
    },
  });
  return sheets;
}
