// A table in a Trino cluster.
import { setTimeout } from "node:timers/promises";
import type { QueryResult } from "trino-client";
import { InputError } from "../../errors.js";
import { DIALECTS } from "../../formats/sql/dialects.js";
import { sqlTable } from "../../formats/sql/syntax.js";
import { collect, type Engine, optional, PassingError, type Row, storedColumns } from "./engine.js";

const FORM = "trino://user@host:8080 or trino+https://user@host:8443, with /catalog/schema at the end if you like";
/** How long a cancelled query may take to say that it has ended. */
const CANCEL_MILLISECONDS = 800;

/** No message repeats the address as it was typed, since a password may have been put into it. */
function settingsOf(address: string) {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  if (!url?.hostname || !/^trino(\+https)?:$/.test(url.protocol)) throw new InputError(`write the engine as ${FORM}`);
  if (url.password || url.search || url.hash)
    throw new InputError(
      "the engine's address takes no password or settings; set TRINO_PASSWORD or TRINO_TOKEN instead",
    );
  const { TRINO_PASSWORD: password, TRINO_TOKEN: token } = process.env;
  const secure = url.protocol === "trino+https:";
  if ((password || token) && !secure)
    throw new InputError(
      "a password or token would travel unencrypted; use trino+https://, or unset TRINO_PASSWORD and TRINO_TOKEN",
    );
  if (password && token) throw new InputError("both TRINO_PASSWORD and TRINO_TOKEN are set; unset one");
  const user = decodeURIComponent(url.username);
  if (!user && !token) throw new InputError(`the engine's address names no user; write it as ${FORM}`);
  const [catalog, schema] = url.pathname.split("/").filter(Boolean).map(decodeURIComponent);
  const basic = password && Buffer.from(`${user}:${password}`).toString("base64");
  const login = basic ? `Basic ${basic}` : token && `Bearer ${token}`;
  return {
    connection: {
      server: `${secure ? "https" : "http"}://${url.hostname}:${url.port || (secure ? 443 : 8080)}`,
      source: "risksvm",
      catalog,
      schema,
      extraHeaders: { "X-Trino-User": user, "X-Trino-Time-Zone": "UTC", ...(login && { Authorization: login }) },
    },
    secrets: [basic, password, token].filter((secret) => secret) as string[],
  };
}

/** The client's own errors hold the request's headers, so only these few facts are taken from them. */
function transportError(error: unknown, server: string): InputError {
  const { code, response } = error as { code?: string; response?: { status: number } };
  if (response?.status === 401 || response?.status === 403)
    return new InputError(`Trino at ${server} refused the login; check the user, and TRINO_PASSWORD or TRINO_TOKEN`);
  if (response) {
    const kind = [429, 502, 503, 504].includes(response.status) ? PassingError : InputError;
    return new kind(`Trino at ${server} answered with HTTP ${response.status}; check the address and the cluster`);
  }
  if (/CERT|SIGNATURE/.test(code ?? ""))
    return new InputError(
      `the certificate of ${server} is not trusted (${code}); name your authority's file in NODE_EXTRA_CA_CERTS`,
    );
  const cause = code === "ECONNREFUSED" ? "the connection was refused" : (code ?? "the connection failed");
  const kind = code === "ECONNRESET" ? PassingError : InputError;
  return new kind(`cannot reach Trino at ${server}: ${cause}; check the host and port, and that the cluster is up`);
}

const REMEDIES = new Map([
  ["TABLE_NOT_FOUND", "name it as catalog.schema.table"],
  ["MISSING_SCHEMA_NAME", "name the table as catalog.schema.table"],
  ["MISSING_CATALOG_NAME", "name the table as catalog.schema.table"],
  ["COMPILER_ERROR", "it manages about 300 features, so leave some out with --ignore"],
  ["TABLE_ALREADY_EXISTS", "it is never overwritten, so name a new table"],
]);

export async function openTrino(address: string, table: string): Promise<Engine> {
  const { connection, secrets } = settingsOf(address);
  const from = sqlTable(table);
  const { Trino } = await optional("trino-client", () => import("trino-client"));
  const client = Trino.create(connection);

  function rowsOf({ error, data = [] }: QueryResult): Row[] {
    if (!error) return data;
    const text = secrets.reduce((message, secret) => message.replaceAll(secret, "…"), String(error.message));
    const remedy = REMEDIES.get(error.errorName);
    const kind =
      (error.errorType === "INTERNAL_ERROR" && !remedy) || error.errorName === "SERVER_STARTING_UP"
        ? PassingError
        : InputError;
    throw new kind(`Trino failed: ${text.replace(/^line \d+:\d+: /, "")}${remedy ? `; ${remedy}` : ""}`);
  }

  async function* pages(sql: string, signal?: AbortSignal): AsyncGenerator<Row[]> {
    signal?.throwIfAborted();
    let onAbort = () => {};
    const aborted = new Promise<never>((_, reject) => {
      onAbort = () => reject(signal?.reason);
    });
    signal?.addEventListener("abort", onAbort);
    const settled = <T>(request: Promise<T>) =>
      Promise.race([aborted, request.catch((error) => Promise.reject(transportError(error, connection.server)))]);
    const started = client.query(sql);
    let finished = false;
    try {
      const results = await settled(started);
      // The iterator skips the first page and repeats the last one as it ends.
      let last = pageHeldBy(results);
      yield rowsOf(last);
      while (last.nextUri) {
        if (secrets.length > 0 && !last.nextUri.startsWith("https:"))
          throw new InputError(
            `${connection.server} sends us on to plain HTTP, where a login is not safe; set http-server.process-forwarded on the coordinator`,
          );
        last = (await settled(results.next())).value;
        yield rowsOf(last);
      }
      if (last.stats?.state !== "FINISHED")
        throw new InputError(`${connection.server} did not finish the query; check that it is a Trino coordinator`);
      finished = true;
    } finally {
      signal?.removeEventListener("abort", onAbort);
      if (!finished) {
        const cancelled = started.then((results) => client.cancel(pageHeldBy(results).id)).catch(() => {});
        await Promise.race([cancelled, setTimeout(CANCEL_MILLISECONDS, undefined, { ref: false })]);
      }
    }
  }

  return {
    dialect: DIALECTS.trino,
    pages,
    describe: async (signal) => ({ from, columns: storedColumns(await collect(pages(`DESCRIBE ${from}`, signal))) }),
    store: async (sql, name, signal) =>
      Number((await collect(pages(`CREATE TABLE ${sqlTable(name)} AS ${sql}`, signal)))[0][0]),
    close() {},
  };
}

/** The page that the iterator holds. It gives no other way to learn a query's id before rows arrive. */
const pageHeldBy = (results: object) => (results as { iter: { queryResult: QueryResult } }).iter.queryResult;
