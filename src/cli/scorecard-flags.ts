import { Option } from "commander";
import { numberFlag } from "./flags.js";

/** Each has the name of its option in the library. */
export const scorecardOptions = () =>
  [
    new Option("--base-points <points>", "the points at the base odds (default: 600)"),
    new Option("--base-odds <odds>", "against the positive class (default: 50)"),
    new Option("--doubling <points>", "the points that double the odds (default: 20)"),
  ].map((option) => option.argParser(numberFlag).helpGroup("Scorecard:"));
