// Fills the manual's reference lists from the code. Each lies between `<!-- generated: KIND ARGUMENTS -->` and `<!-- end -->`.
import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";

const library = await import("../dist/index.js");

const inProject = (path) => new URL(`../${path}`, import.meta.url);
const read = (path) => readFileSync(inProject(path), "utf8");

const COMMENT = String.raw`/\*\*((?:(?!\*/).)*)\*/\s*`;
const sentenceOf = (comment) =>
  comment
    .replace(/\s*\n\s*\*?\s*/g, " ")
    .trim()
    .replace(/\.?$/, ".");

const catalogue = readdirSync(inProject("src/catalogue"), { recursive: true })
  .filter((file) => file.endsWith(".ts"))
  .map((file) => read(`src/catalogue/${file}`))
  .join("");

/** A builder's parameters with their defaults, its comment, and the ranges that its schema checks. */
function entry(name) {
  const declaration = String.raw`${COMMENT}export const ${name}\b[^\n]* = define.*?\n  build: \((.*?)\)(?::[^\n]*)? =>`;
  const [, comment, typed] = catalogue.match(new RegExp(declaration, "s"));
  const parameters = [...typed.matchAll(/(\w+\??)(?::[^=,]+)?(?:\s*= ([^,]+))?/g)].map(([, parameter, initial]) =>
    initial === "{}" ? `${parameter}?` : initial ? `${parameter} = ${initial}` : parameter,
  );
  const { type, schema } = library[name].entry;
  const notes = Object.entries(schema.entries).flatMap(([field, { message }]) => {
    const range = message?.match(/^a number (?:of )?(.*)/)?.[1];
    return range ? [`\`${field}\` is ${range}.`] : [];
  });
  if (type !== name) notes.push(`Its \`type\` is \`${type}\`.`);
  return [`\`${name}(${parameters.join(", ")})\`:`, sentenceOf(comment), ...notes].join(" ");
}

/** The members of a union or an interface that have a comment. */
function members([file, name]) {
  const [body] = read(`src/${file}`).match(new RegExp(`^export \\w+ ${name}\\b.*?\n\n`, "ms"));
  const commented = body.matchAll(new RegExp(String.raw`${COMMENT}(?:\| "|readonly )(\w+)`, "gs"));
  return [...commented].map(([, comment, member]) => `\`${member}\`: ${sentenceOf(comment)}`);
}

/** The names in a part of the model file's JSON Schema, with those of nested objects in parentheses. */
function namesIn({ properties, items }) {
  if (!properties) return items ? namesIn(items) : "";
  return Object.entries(properties)
    .map(([name, schema]) => (namesIn(schema) ? `\`${name}\` (${namesIn(schema)})` : `\`${name}\``))
    .join(", ");
}

const { properties: parts } = JSON.parse(read("dist/model.schema.json"));

const LISTS = {
  entries: (names) => names.map(entry),
  members,
  fields: (names) => names.map((name) => `\`${name}\` has ${namesIn(parts[name])}.`),
};

export const withReference = (page) =>
  page.replace(/(<!-- generated: (\w+) (.*) -->\n)[\s\S]*?(?=<!-- end -->)/g, (_, opening, kind, rest) => {
    const items = LISTS[kind](rest.split(" ")).map((item) => `- ${item}\n`);
    return opening + items.join("");
  });

if (process.argv[1] === fileURLToPath(import.meta.url))
  for (const name of readdirSync(inProject("docs")).filter((file) => file.endsWith(".md")))
    writeFileSync(inProject(`docs/${name}`), withReference(read(`docs/${name}`)));
