import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startPlayground } from "../../scripts/browser.mjs";
import { risksvm, scratchFolder } from "../tables/support.js";

const server = await startPlayground();
const { hostname, port } = new URL(server.url);
afterAll(() => server.stop());

/** Unlike `fetch`, this sends the path as it is written. */
async function answer(path, method = "GET") {
  const [response] = await once(request({ hostname, port, path, method, agent: false }).end(), "response");
  response.resume();
  return [response.statusCode, response.headers["content-type"]?.split(";")[0]];
}

test("the server is on loopback, and gives out the playground's files and no others", async () => {
  expect(hostname).toBe("127.0.0.1");
  expect(await answer("/?from=docs")).toEqual([200, "text/html"]);
  expect(await answer("/worker.js")).toEqual([200, "text/javascript"]);
  for (const path of ["/../index.js", "/..%2f..%2fpackage.json", "/..\\index.js", "//main.js", "/%", "/package.json"])
    expect((await answer(path))[0], path).toBe(404);
  expect((await answer("/main.js", "PUT"))[0]).toBe(405);
});

test("a port in use, or a folder that holds files, is refused with the way out", () => {
  const cwd = scratchFolder();
  expect(risksvm(cwd, ["playground", "--port", port]).stderr).toMatch(/^error: .*in use.*--port/);
  writeFileSync(join(cwd, "index.html"), "mine");
  expect(risksvm(cwd, ["playground", "--out", "."]).stderr).toMatch(/^error: .*not empty/);
  expect(readFileSync(join(cwd, "index.html"), "utf8")).toBe("mine");
});
