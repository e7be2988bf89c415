import { duckdb } from "./duckdb.js";
import { trino } from "./trino.js";

export const DIALECTS = { duckdb, trino };
export type DialectName = keyof typeof DIALECTS;
