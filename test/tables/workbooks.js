// Writes small xlsx files.
import { strToU8, zipSync } from "fflate";

/** A number, a text, or `{ xml }` for what follows the cell's reference. Styles 1 to 3 are a date, a time and [h]:mm. */
function cellXml(value, reference) {
  if (value === null) return "";
  const text = `t="inlineStr"><is><t>${value}</t></is>`;
  return `<c ${reference} ${value.xml ?? (typeof value === "number" ? `><v>${value}</v>` : text)}</c>`;
}

function sheetXml({ rows = [], after = "", more = "", references = true }) {
  const at = (reference) => (references ? `r="${reference}"` : "");
  const lines = rows.map(
    (cells, i) =>
      `<row ${at(i + 1)}>${cells.map((cell, j) => cellXml(cell, at("ABCDEFGH"[j] + (i + 1)))).join("")}</row>`,
  );
  return `<worksheet><sheetData>${lines.join("")}${more}</sheetData>${after}</worksheet>`;
}

export function workbook(sheets, settings = "") {
  const link = (id, type, target) => `<Relationship Id="${id}" Type="relationships/${type}" Target="${target}"/>`;
  const tabs = sheets.map(({ state = "visible" }, k) => `<sheet name="tab${k}" state="${state}" r:id="s${k}"/>`);
  const links = sheets.map(({ type = "worksheet" }, k) => link(`s${k}`, type, `${k}.xml`));
  const styles = [0, 22, 20, 46].map((id) => `<xf numFmtId="${id}"/>`);
  const parts = {
    "xl/workbook.xml": `<workbook>${settings}<sheets>${tabs.join("")}</sheets></workbook>`,
    "xl/_rels/workbook.xml.rels": `<Relationships>${links.join("")}${link("x", "styles", "styles.xml")}</Relationships>`,
    "xl/styles.xml": `<styleSheet><cellXfs>${styles.join("")}</cellXfs></styleSheet>`,
    ...Object.fromEntries(sheets.map((sheet, k) => [`xl/${k}.xml`, sheetXml(sheet)])),
  };
  return zipSync(Object.fromEntries(Object.entries(parts).map(([name, xml]) => [name, strToU8(xml)])));
}
