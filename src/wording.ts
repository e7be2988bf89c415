// Counts and lists, as messages spell them.

/** A whole number, with commas. `toLocaleString` would spend longer on loading locales than a small fit takes. */
export const withCommas = (count: number) => String(count).replace(/\B(?=(\d{3})+$)/g, ",");

export const counted = (count: number, one: string, many = `${one}s`) =>
  `${withCommas(count)} ${count === 1 ? one : many}`;

/** The first few parts of a list. */
export const few = <Part>(parts: readonly Part[], most = 6, spell: (part: Part) => string = String) =>
  parts.slice(0, most).map(spell).join(", ") + (parts.length > most ? ` and ${parts.length - most} more` : "");
