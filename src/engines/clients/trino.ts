// A table in a Trino cluster.
import { InputError, type Wording, worded } from "../../errors.js";
import { trino } from "../../formats/sql/dialects/trino.js";
import { sqlTable } from "../../formats/sql/syntax.js";
import { collect, type Engine, type Row, storedColumns, TransientError } from "./engine.js";
import { type Connection, type Page, statementPages } from "./trino-protocol.js";

const FORM = "trino://user@host:8080 or trino+https://user@host:8443, with /catalog/schema at the end if you like";
/** A coordinator answers each request within about a second, even while its query runs. */
const DEFAULT_TIMEOUT_SECONDS = 30;
const LONGEST_TIMEOUT_SECONDS = 300;

const badEngine = (message: string) => new InputError(message, { field: "engine" });

function timeoutSeconds(): number {
  const seconds = Number(process.env.TRINO_TIMEOUT || DEFAULT_TIMEOUT_SECONDS);
  if (seconds > 0 && seconds <= LONGEST_TIMEOUT_SECONDS) return seconds;
  throw new InputError(`set TRINO_TIMEOUT to a number of seconds above 0 and up to ${LONGEST_TIMEOUT_SECONDS}`);
}

/** No message repeats the address as it was typed, since a password may have been put into it. */
function settingsOf(address: string): { connection: Connection; secrets: string[] } {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.hostname || !/^trino(\+https)?:$/.test(url.protocol)) throw badEngine(`write the engine as ${FORM}`);
  if (url.password || url.search || url.hash)
    throw badEngine("the engine's address takes no password or settings; set TRINO_PASSWORD or TRINO_TOKEN instead");
  const { TRINO_PASSWORD: password, TRINO_TOKEN: token } = process.env;
  const secure = url.protocol === "trino+https:";
  if ((password || token) && !secure)
    throw badEngine(
      "a password or token would travel unencrypted; use trino+https://, or unset TRINO_PASSWORD and TRINO_TOKEN",
    );
  if (password && token) throw badEngine("both TRINO_PASSWORD and TRINO_TOKEN are set; unset one");
  const user = decodeURIComponent(url.username);
  if (!user && !token) throw badEngine(`the engine's address names no user; write it as ${FORM}`);
  const [catalog, schema] = url.pathname.split("/").filter(Boolean).map(decodeURIComponent);
  const basic = password && Buffer.from(`${user}:${password}`).toString("base64");
  const session = { User: user, Catalog: catalog, Schema: schema, Source: "risksvm", "Time-Zone": "UTC" };
  return {
    connection: {
      server: new URL(`${secure ? "https" : "http"}://${url.hostname}:${url.port || (secure ? 443 : 8080)}`).origin,
      headers: Object.fromEntries(
        Object.entries(session).flatMap(([name, value]) => (value ? [[`X-Trino-${name}`, value]] : [])),
      ),
      login: basic ? `Basic ${basic}` : token && `Bearer ${token}`,
      timeoutSeconds: timeoutSeconds(),
    },
    secrets: [basic, password, token].filter((secret) => secret) as string[],
  };
}

const REMEDIES = new Map<string, Wording>([
  ["TABLE_NOT_FOUND", "name it as catalog.schema.table"],
  ["MISSING_SCHEMA_NAME", "name the table as catalog.schema.table"],
  ["MISSING_CATALOG_NAME", "name the table as catalog.schema.table"],
  ["COMPILER_ERROR", (option) => `it manages about 300 features, so leave some out with ${option("ignore")}`],
  ["QUERY_TEXT_TOO_LARGE", "use fewer levels, features or classes"],
  ["TABLE_ALREADY_EXISTS", "it is never overwritten, so name a new table"],
]);

function queryError({ message, errorName, errorType }: NonNullable<Page["error"]>, secrets: readonly string[]) {
  const text = secrets.reduce((rest, secret) => rest.replaceAll(secret, "…"), String(message));
  const remedy = REMEDIES.get(errorName);
  const isTransient = (errorType === "INTERNAL_ERROR" && !remedy) || errorName === "SERVER_STARTING_UP";
  return new (isTransient ? TransientError : InputError)(
    (option) => `Trino failed: ${text.replace(/^line \d+:\d+: /, "")}${remedy ? `; ${worded(remedy, option)}` : ""}`,
    { code: "engine" },
  );
}

export function openTrino(address: string, table: string): Engine {
  const { connection, secrets } = settingsOf(address);
  const from = sqlTable(table);

  async function* pages(sql: string, signal?: AbortSignal): AsyncGenerator<Row[]> {
    for await (const { error, data = [] } of statementPages(connection, sql, signal)) {
      if (error) throw queryError(error, secrets);
      yield data;
    }
  }

  return {
    dialect: trino,
    pages,
    describe: async (signal) => ({ from, columns: storedColumns(await collect(pages(`DESCRIBE ${from}`, signal))) }),
    store: async (sql, name, signal) =>
      Number((await collect(pages(`CREATE TABLE ${sqlTable(name)} AS ${sql}`, signal)))[0][0]),
    close() {},
  };
}
