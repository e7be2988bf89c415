// Trino's client protocol: https://trino.io/docs/current/develop/client-protocol.html
// It is written on fetch because trino-client 0.2 cannot repeat or time out one request, hides the first page, and
// through its axios hands the login to an HTTP proxy in clear.
import { setTimeout as sleep } from "node:timers/promises";
import { InputError } from "../../errors.js";
import type { Row } from "./engine.js";

export interface Connection {
  /** The origin that the user named. No other is sent the login. */
  readonly server: string;
  readonly headers: Readonly<Record<string, string>>;
  /** The value of the Authorization header. */
  readonly login?: string;
  /** How long the server may stay silent, or keep turning one request away. */
  readonly timeoutSeconds: number;
}

export interface Page {
  readonly nextUri?: string;
  readonly data?: Row[];
  readonly stats?: { readonly state: string };
  readonly error?: { readonly message: string; readonly errorName: string; readonly errorType: string };
}

/** A request that may succeed if it is repeated. */
interface TransientFailure {
  readonly cause: string;
  readonly retryAfterSeconds?: number;
}

const BUSY_STATUSES = [429, 502, 503, 504];
const DROPPED_CONNECTION = ["ECONNRESET", "EPIPE", "UND_ERR_SOCKET"];
const LONGEST_RETRY_AFTER_SECONDS = 600;
/** How long a cancelled query may take to say that it has ended. */
const CANCEL_MILLISECONDS = 800;

const failure = ({ server }: Connection, what: string) =>
  new InputError(`Trino at ${server} ${what}`, { code: "engine" });

function send({ server, headers, login }: Connection, url: string, request: RequestInit) {
  const isTrusted = login && new URL(url).origin === server;
  return fetch(url, { ...request, headers: isTrusted ? { ...headers, Authorization: login } : headers });
}

/** Retry-After holds either seconds or a date. */
function retryAfterSeconds({ headers }: Response): number | undefined {
  const value = headers.get("retry-after") ?? "";
  const seconds = /^\d+$/.test(value) ? Number(value) : (Date.parse(value) - Date.now()) / 1000;
  return seconds > 0 ? seconds : undefined;
}

function pageIn(connection: Connection, response: Response, body: string): { page: Page } | TransientFailure {
  const { status } = response;
  const cause = `answered with HTTP ${status}`;
  if (BUSY_STATUSES.includes(status)) return { cause, retryAfterSeconds: retryAfterSeconds(response) };
  if (status === 401 || status === 403)
    throw failure(connection, "refused the login; check the user, and TRINO_PASSWORD or TRINO_TOKEN");
  if (status !== 200) throw failure(connection, `${cause}; check the address and the cluster`);
  try {
    return { page: { ...JSON.parse(body) } };
  } catch {
    throw failure(connection, "did not answer in JSON; check that it is a Trino coordinator");
  }
}

/** An error of fetch may quote a header, so only its code is shown. */
function networkError({ server }: Connection, code = "the connection failed"): InputError {
  const cause = code === "ECONNREFUSED" ? "the connection was refused" : code;
  return new InputError(
    /CERT|SIGNATURE/.test(code)
      ? `the certificate of ${server} is not trusted (${code}); name your authority's file in NODE_EXTRA_CA_CERTS`
      : `cannot reach Trino at ${server}: ${cause}; check the host and port, and that the cluster is up`,
    { code: "engine" },
  );
}

async function attempt(connection: Connection, url: string, request: RequestInit, signal?: AbortSignal) {
  signal?.throwIfAborted();
  const controller = new AbortController();
  const stop = () => controller.abort();
  // The limit is on silence, so that a large page may take its time over a slow line.
  const silence = setTimeout(stop, 1000 * connection.timeoutSeconds);
  signal?.addEventListener("abort", stop);
  let response: Response;
  const chunks: Uint8Array[] = [];
  try {
    response = await send(connection, url, { ...request, signal: controller.signal });
    for await (const chunk of response.body ?? []) {
      silence.refresh();
      chunks.push(chunk);
    }
  } catch (error) {
    signal?.throwIfAborted();
    if (controller.signal.aborted)
      throw failure(
        connection,
        `gave no answer for ${connection.timeoutSeconds} s; check the cluster, or set TRINO_TIMEOUT to more seconds`,
      );
    const code = (error as { cause?: { code?: string } }).cause?.code;
    if (code && DROPPED_CONNECTION.includes(code)) return { cause: "dropped the connection" };
    throw networkError(connection, code);
  } finally {
    clearTimeout(silence);
    signal?.removeEventListener("abort", stop);
  }
  return pageIn(connection, response, Buffer.concat(chunks).toString());
}

/**
 * Repeats a request that a gateway turned away. That is safe for every request: a page keeps its address, and a
 * statement does not start before its first page is asked for.
 */
async function fetchPage(connection: Connection, url: string, request: RequestInit, signal?: AbortSignal) {
  const began = performance.now();
  for (;;) {
    const outcome: { page: Page } | TransientFailure = await attempt(connection, url, request, signal);
    if ("page" in outcome) return outcome.page;
    const { cause, retryAfterSeconds: asked = 0 } = outcome;
    const waited = (performance.now() - began) / 1000;
    if (asked > LONGEST_RETRY_AFTER_SECONDS)
      throw failure(connection, `${cause}, and asks for a pause of ${Math.ceil(asked)} s; try again then`);
    if (waited > connection.timeoutSeconds)
      throw failure(connection, `still ${cause} after ${Math.round(waited)} s; check the cluster and its gateway`);
    // The protocol asks for 50 to 100 ms. The pause grows once an outage has lasted a second.
    const seconds = Math.max(asked, 0.05 + 0.05 * Math.random(), waited / 10);
    await sleep(1000 * seconds, undefined, { signal }).catch(() => signal?.throwIfAborted());
  }
}

/** Runs a statement and yields each page once. A statement that is left unfinished is cancelled. */
export async function* statementPages(connection: Connection, sql: string, signal?: AbortSignal): AsyncGenerator<Page> {
  let page = await fetchPage(connection, `${connection.server}/v1/statement`, { method: "POST", body: sql }, signal);
  try {
    yield page;
    while (page.nextUri) {
      if (connection.login && !page.nextUri.startsWith("https:"))
        throw failure(connection, "sends us on to plain HTTP; set http-server.process-forwarded on the coordinator");
      page = await fetchPage(connection, page.nextUri, {}, signal);
      yield page;
    }
    if (page.stats?.state !== "FINISHED")
      throw failure(connection, "did not finish the query; check that it is a Trino coordinator");
  } finally {
    const cancel = { method: "DELETE", signal: AbortSignal.timeout(CANCEL_MILLISECONDS) };
    if (page.nextUri && URL.canParse(page.nextUri)) await send(connection, page.nextUri, cancel).catch(() => {});
  }
}
