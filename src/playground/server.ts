// Serves the built playground. A request picks from a list made at the start, and never becomes a path.
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";
import { InputError } from "../errors.js";

const LOOPBACK = "127.0.0.1";
const TYPES: Record<string, string> = { ".html": "html", ".js": "javascript", ".css": "css", ".csv": "csv" };

/** Returns the page's address once the server listens. */
export async function serve(folder: string, port: number): Promise<string> {
  const files = new Map(readdirSync(folder).map((name) => [`/${name}`, readFileSync(join(folder, name))]));
  const server = createServer(({ method, url = "/" }, response) => {
    const name = url.replace(/\?.*/, "").replace(/^\/$/, "/index.html");
    const file = files.get(name);
    if (method !== "GET" && method !== "HEAD") return response.writeHead(405, { Allow: "GET, HEAD" }).end();
    if (!file) return response.writeHead(404, { "Content-Type": "text/plain" }).end("Not found\n");
    const type = `text/${TYPES[extname(name)] ?? "plain"}; charset=utf-8`;
    response.writeHead(200, { "Content-Type": type, "X-Content-Type-Options": "nosniff" }).end(file);
  });
  try {
    await once(server.listen(port, LOOPBACK), "listening");
  } catch (error) {
    const { code, message } = error as NodeJS.ErrnoException;
    const cause = code === "EADDRINUSE" ? "it is in use" : message;
    throw new InputError(`cannot serve on port ${port}: ${cause}; give another with --port, or 0 for any free one`);
  }
  return `http://${LOOPBACK}:${(server.address() as AddressInfo).port}/`;
}
