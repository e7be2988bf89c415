import { duckdb } from "./duckdb.js";
import { postgres } from "./postgres.js";
import { sqlite } from "./sqlite.js";
import { trino } from "./trino.js";

export const DIALECTS = { duckdb, trino, postgres, sqlite };
export type DialectName = keyof typeof DIALECTS;
