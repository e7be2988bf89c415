// The Trino client against a mock coordinator, for failures that a real one does not give on request.
import { once } from "node:events";
import { createServer } from "node:http";
import { inspect } from "node:util";
import { afterEach, expect, test, vi } from "vitest";
import { withTable } from "../../src/engines/remote-table.js";

const servers = [];
afterEach(() => {
  vi.unstubAllEnvs();
  for (const server of servers.splice(0)) server.close().closeAllConnections();
});

/** Serves DESCRIBE, and then each query's `pages` in turn. A number is an HTTP status, and null never answers. */
async function coordinator(...queries) {
  const cancelled = [];
  const scripts = [[{ data: [["a", "double"]] }], ...queries];
  let started = -1;
  const server = createServer((request, response) => {
    if (request.method === "DELETE") return response.end(String(cancelled.push(request.url)));
    const [query, place] = request.method === "POST" ? [++started, 0] : request.url.split("/").slice(1).map(Number);
    const page = scripts[query][place];
    if (page === null) return;
    if (typeof page === "number") return response.writeHead(page).end();
    const nextUri =
      place + 1 < scripts[query].length ? `http://127.0.0.1:${server.address().port}/${query}/${place + 1}` : undefined;
    response.setHeader("content-type", "application/json");
    response.end(
      JSON.stringify({ id: `q${query}`, nextUri, stats: { state: nextUri ? "RUNNING" : "FINISHED" }, ...page }),
    );
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  servers.push(server);
  return { engine: `trino://me@127.0.0.1:${server.address().port}`, cancelled };
}

const scan = (engine, watch = {}) => withTable({ table: "a.b.c", engine }, watch, (table) => table.scan("SELECT 1"));
const failure = (errorType) => ({ error: { message: "it broke", errorName: "X", errorType } });

test("reads each page once, the first and the last included", async () => {
  const { engine } = await coordinator([{ data: [[1]] }, {}, { data: [[2]] }, { data: [[3]] }]);
  expect(await scan(engine)).toEqual([[1], [2], [3]]);
});

test.each([
  [[failure("USER_ERROR")], /it broke/],
  [[{}, { data: [[1]] }, failure("EXTERNAL")], /it broke/],
  [[{}, { data: [[1]] }, 410], /HTTP 410/],
  [[{}, { data: [[1]], stats: { state: "FAILED" } }], /did not finish/],
  [[401], /refused the login/],
])("a failed page is an error: %j", async (pages, message) => {
  await expect(scan((await coordinator(pages)).engine)).rejects.toThrow(message);
});

test("repeats a scan whole after the cluster fails", async () => {
  const { engine } = await coordinator([{}, { data: [[1]] }, failure("INTERNAL_ERROR")], [{}, { data: [[1], [2]] }]);
  expect(await scan(engine)).toEqual([[1], [2]]);
});

test("an abort cancels the query, even before its first row", async () => {
  const { engine, cancelled } = await coordinator([{}, null]);
  const controller = new AbortController();
  const work = withTable({ table: "c", engine }, controller, (table) => {
    setTimeout(() => controller.abort(), 50);
    return table.scan("SELECT 1");
  });
  await expect(work).rejects.toThrow(/aborted/);
  expect(cancelled).toEqual(["/v1/query/q1"]);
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
