// How every chart looks, in the report and in the playground. The colours are the variables of theme.css.

export const INK = "var(--ink)";
export const MUTED = "var(--muted)";
export const PAGE = "var(--page)";
export const QUIET = "var(--quiet)";

const FONT = '-apple-system, BlinkMacSystemFont, "Segoe UI", Roboto, Helvetica, Arial, sans-serif';
const DASHES = [[], [7, 3], [1.5, 3], [9, 3, 1.5, 3], [3.5, 3], [13, 4]];

/** The most series that can be told apart. */
export const MOST_SERIES = DASHES.length;

export const colourOf = (series: number) => `var(--series-${series})`;

/** Each series has its own dashes, so that colour is never the only cue. */
export const strokeOf = (series: number) => ({ stroke: colourOf(series), strokeDash: DASHES[series] });

/** A line to compare with. */
export const REFERENCE = { stroke: MUTED, strokeDash: [2, 3] };

/** In d3's notation. Without a precision it would go by the ticks' step, and spell 10 as 1e+1. */
export const PLAIN_NUMBER = ",.6~g";

export const CONFIG = {
  aria: false,
  background: "transparent",
  text: { font: FONT, fontSize: 12, fill: INK },
  axis: {
    domain: false,
    ticks: false,
    tickCount: 5,
    gridColor: "var(--grid)",
    labelColor: MUTED,
    labelFont: FONT,
    labelFontSize: 12,
    labelPadding: 6,
    labelFlush: false,
    titleColor: MUTED,
    titleFont: FONT,
    titleFontSize: 12,
    titleFontWeight: "normal",
  },
} as const;
