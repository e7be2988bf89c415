/** To so many significant digits. */
export const rounded = (value: number, digits = 4) => Number(value.toPrecision(digits));
