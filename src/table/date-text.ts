import { DAY } from "./dates.js";

/** Days since 1970 in ISO 8601, without a time at midnight, and without milliseconds that are 0. */
export const dateText = (days: number) =>
  new Date(Math.round(days * DAY)).toISOString().replace(/T00:00:00\.000Z$|\.000/, "");
