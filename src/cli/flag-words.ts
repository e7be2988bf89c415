// The library's messages open with the name of an option, or a place in a spec. The command's user wrote a flag.
import type { Command } from "commander";

/** Only where the name stands first, since the rest of a message may quote the user's own text. */
const OPTION = /^(?:options\.(\w+)|(\w+)(?= (?:is|names|needs|bounds|describes) ))/;

/** Places in the spec that flags build. */
const PLACES: readonly [RegExp, string][] = [
  [/^spec\.regularizer\[\d+\]\.norm\.(\w+)/, "the $1 of the norm"],
  [/^spec\.kernel\.(\w+)/, "--$1"],
];

export function inFlagWords(message: string, command: Command): string {
  const { spec, grid, means } = command.opts();
  if (means && /^spec\S* is empty/.test(message))
    return "no shift of this size moves the means within the bounds of --means; widen them, or raise --shift";
  const flagOf = (whole: string, prefixed?: string, bare?: string) =>
    command.options.find((option) => option.attributeName() === (prefixed ?? bare))?.long ?? whole;
  // A grid or a spec is JSON in the library's own words.
  const worded = grid ? message : message.replace(OPTION, flagOf);
  return spec || grid ? worded : PLACES.reduce((text, [place, words]) => text.replace(place, words), worded);
}
