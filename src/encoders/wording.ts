/** `toLocaleString` would spend longer on loading locales than a small fit takes. */
export const counted = (count: number, one: string, many = `${one}s`) =>
  `${String(count).replace(/\B(?=(\d{3})+$)/g, ",")} ${count === 1 ? one : many}`;

/** The first few parts of a list. */
export const few = (parts: readonly string[], most = 6) =>
  parts.slice(0, most).join(", ") + (parts.length > most ? ` and ${parts.length - most} more` : "");
