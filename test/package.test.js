import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { inProject } from "./tables/support.js";

const read = (name) => JSON.parse(readFileSync(inProject(name), "utf8"));

/** The parts of a range such as "^20.19.0 || >=22.12": the first version of each, and whether later majors follow. */
const partsOf = (range) =>
  range.split("||").map((part) => {
    const [major = 0, minor = 0] = part.match(/\d+/g)?.map(Number) ?? [];
    return { major, minor, isOpen: !part.includes("^") };
  });

const allows = (range, { major, minor }) =>
  partsOf(range).some((part) => (part.major === major ? part.minor <= minor : part.isOpen && part.major < major));

test("every dependency runs on the oldest versions of Node that the package names", () => {
  const oldest = partsOf(read("package.json").engines.node);
  const needs = Object.entries(read("package-lock.json").packages).filter(([, one]) => !one.dev && one.engines?.node);
  expect(needs.length).toBeGreaterThan(1);
  expect(needs.filter(([, { engines }]) => !oldest.every((version) => allows(engines.node, version)))).toEqual([]);
});
