// The Trino client against a mock coordinator, for failures that a real one does not give on request.
import { execFile, execFileSync } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { createServer as createSecureServer } from "node:https";
import { join } from "node:path";
import { inspect, promisify } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { withTable } from "../../src/engines/remote-table.js";
import { scratchFolder } from "../tables/support.js";

const servers = [];
afterEach(() => {
  vi.unstubAllEnvs();
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

async function listening(server) {
  await once(server.listen(0, "127.0.0.1"), "listening");
  servers.push(server);
  return `127.0.0.1:${server.address().port}`;
}

const DESCRIBED = [{ data: [["a", "double"]] }];
const status = (code, headers) => (response) => response.writeHead(code, headers).end();
const silence = () => {};

/**
 * Serves each query's pages in turn. A page is the fields of its JSON, or a function that answers in its place. A list
 * holds the answers to successive requests for one page.
 */
async function serving(queries, tls) {
  const requests = [];
  let accepted = 0;
  const scheme = tls ? "https" : "http";
  const answer = (request, response) => {
    const { method, url, headers } = request;
    requests.push({ method, url, headers, at: performance.now() });
    if (method === "DELETE") return response.end();
    const [query, place] = method === "POST" ? [accepted, 0] : url.split("/").slice(1).map(Number);
    const scripted = queries[query][place];
    const page = Array.isArray(scripted) ? scripted.shift() : scripted;
    if (typeof page === "function") return page(response);
    if (method === "POST") accepted++;
    const nextUri = place + 1 < queries[query].length ? `${scheme}://${host}/${query}/${place + 1}` : undefined;
    response.end(JSON.stringify({ nextUri, stats: { state: nextUri ? "RUNNING" : "FINISHED" }, ...page }));
  };
  const host = await listening(tls ? createSecureServer(tls, answer) : createServer(answer));
  return { engine: `${tls ? "trino+https" : "trino"}://me@${host}`, requests };
}

const coordinator = (...queries) => serving([DESCRIBED, ...queries]);
const urlsOf = (requests, method) => requests.filter((one) => one.method === method).map(({ url }) => url);
const scan = (engine, watch = {}) => withTable({ table: "a.b.c", engine }, watch, (table) => table.scan("SELECT 1"));
const failure = (errorType) => ({ error: { message: "it broke", errorName: "X", errorType } });

test("reads each page once, the first and the last included", async () => {
  const { engine } = await coordinator([{ data: [[1]] }, {}, { data: [[2]] }, { data: [[3]] }]);
  expect(await scan(engine)).toEqual([[1], [2], [3]]);
});

test.each([
  [[failure("USER_ERROR")], /it broke/],
  [[{}, { data: [[1]] }, failure("EXTERNAL")], /it broke/],
  [[{}, { data: [[1]] }, status(410)], /HTTP 410/],
  [[{}, { data: [[1]], stats: { state: "FAILED" } }], /did not finish/],
  [[status(401)], /refused the login/],
  [[(response) => response.end("<html>")], /did not answer in JSON/],
  [[status(429, { "retry-after": "86400" })], /a pause of 86400 s/],
])("a failed page is an error: %j", async (pages, message) => {
  await expect(scan((await coordinator(pages)).engine)).rejects.toThrow(message);
});

test("repeats a scan whole after the cluster fails", async () => {
  const { engine } = await coordinator([{}, { data: [[1]] }, failure("INTERNAL_ERROR")], [{}, { data: [[1], [2]] }]);
  expect(await scan(engine)).toEqual([[1], [2]]);
});

test.each([
  ["502", status(502)],
  ["503", status(503)],
  ["504", status(504)],
  ["429", status(429)],
  ["a dropped connection", (response) => response.destroy()],
])("repeats the request, and not the statement, after %s", async (_, setback) => {
  const { engine, requests } = await serving([
    [[setback, DESCRIBED[0]]],
    [{ data: [[1]] }, [setback, { data: [[2]] }]],
    [{}, [setback, { data: [[7]] }]],
  ]);
  const results = await withTable({ table: "c", engine }, {}, async (table) => [
    await table.scan("SELECT 1"),
    await table.engine.store("SELECT 1", "d"),
  ]);
  expect(results).toEqual([[[1], [2]], 7]);
  expect(urlsOf(requests, "GET")).toEqual(["/1/1", "/1/1", "/2/1", "/2/1"]);
  expect(requests[1].at - requests[0].at).toBeGreaterThan(48);
});

test.each([
  ["seconds", () => "1"],
  ["a date", () => new Date(Date.now() + 2000).toUTCString()],
])("obeys Retry-After in %s", async (_, value) => {
  const { engine, requests } = await coordinator([
    [(response) => status(429, { "retry-after": value() })(response), { data: [[1]] }],
  ]);
  expect(await scan(engine)).toEqual([[1]]);
  expect(requests[2].at - requests[1].at).toBeGreaterThan(990);
});

test.each([
  ["is silent", silence, /gave no answer for 0.5 s/],
  ["stops within a page", (response) => response.write('{"data"'), /gave no answer for 0.5 s/],
  ["stays busy", status(503), /still answered with HTTP 503/],
])("gives up on a server that %s, and cancels the query", async (_, page, message) => {
  const { engine, requests } = await coordinator([{}, page]);
  vi.stubEnv("TRINO_TIMEOUT", "0.5");
  await expect(scan(engine)).rejects.toMatchObject({ code: "engine", message: expect.stringMatching(message) });
  expect(urlsOf(requests, "DELETE")).toEqual(["/1/1"]);
});

test("an abort cancels the query, even before its first row", async () => {
  const { engine, requests } = await coordinator([{}, silence]);
  const controller = new AbortController();
  const work = withTable({ table: "c", engine }, controller, (table) => {
    setTimeout(() => controller.abort(), 50);
    return table.scan("SELECT 1");
  });
  await expect(work).rejects.toThrow(/aborted/);
  expect(urlsOf(requests, "DELETE")).toEqual(["/1/1"]);
});

test("names a refused connection", async () => {
  const { engine } = await coordinator();
  await once(servers.pop().close(), "close");
  await expect(scan(engine)).rejects.toThrow(/the connection was refused/);
});

test("keeps secrets out of errors, and off plain HTTP", async () => {
  const { engine } = await coordinator();
  const errors = [await scan(engine.replace("me@", "me:s3cret@")).catch((error) => error)];
  vi.stubEnv("TRINO_TOKEN", "s3cret");
  for (const address of [engine, engine.replace("trino", "trino+https")])
    errors.push(await scan(address).catch((error) => error));
  expect(errors.map(({ message }) => message)).toEqual(
    [/takes no password/, /unencrypted/, /cannot reach/].map((pattern) => expect.stringMatching(pattern)),
  );
  expect(inspect(errors, { depth: 10 })).not.toContain("s3cret");
});

test("the login reaches the named coordinator, and no proxy or other server", async () => {
  const [key, cert] = ["key.pem", "cert.pem"].map((name) => join(scratchFolder(), name));
  const subject = ["-subj", "/CN=127.0.0.1", "-addext", "subjectAltName=IP:127.0.0.1"];
  const newKey = ["-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256", "-nodes", "-keyout", key];
  execFileSync("openssl", ["req", "-x509", ...newKey, ...subject, "-out", cert], { stdio: "ignore" });
  const tls = { key: readFileSync(key), cert: readFileSync(cert) };
  const proxy = await serving([[status(500)]]);
  const other = await serving([[{}, failure("USER_ERROR")]], tls);
  const named = await serving([[{ nextUri: `https://${new URL(other.engine).host}/0/1` }]], tls);

  const via = `http://${new URL(proxy.engine).host}`;
  const env = { https_proxy: via, HTTPS_PROXY: via, NODE_EXTRA_CA_CERTS: cert, TRINO_PASSWORD: "s3cret" };
  const args = ["bin/risksvm.cjs", "train", "a.b.c", "--engine", named.engine];
  await expect(promisify(execFile)(process.execPath, args, { env })).rejects.toThrow(/it broke/);
  const logins = ({ requests }) => requests.map(({ headers }) => headers.authorization);
  expect([named, other, proxy].map(logins)).toEqual([[`Basic ${btoa("me:s3cret")}`], [undefined], []]);
});
