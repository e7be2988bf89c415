// Chromium and the playground's server, for the browser tests, the README's pictures and the benchmark.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium } from "playwright-core";

const CLI = fileURLToPath(new URL("../bin/risksvm.cjs", import.meta.url));
const NAMES = ["chromium", "chromium-browser", "google-chrome"];

/** The browser that CHROMIUM names, or else the first on the PATH. */
const findChromium = () =>
  process.env.CHROMIUM ??
  process.env.PATH.split(delimiter)
    .flatMap((folder) => NAMES.map((name) => join(folder, name)))
    .find(existsSync);

export function launchChromium() {
  const executablePath = findChromium();
  if (!executablePath) throw new Error("Chromium was not found; install it, or set CHROMIUM to its path");
  return chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-quic", "--disable-sync"] });
}

/** Runs `risksvm playground` on a free port. */
export async function startPlayground(cli = CLI) {
  const server = spawn(process.execPath, [cli, "playground", "--port", "0"], { stdio: ["ignore", "pipe", "inherit"] });
  const [line] = await Promise.race([once(server.stdout, "data"), once(server, "exit")]);
  const url = String(line).match(/http:\S+/)?.[0];
  if (!url) throw new Error("risksvm playground did not start");
  return { url, stop: () => server.kill() };
}

/** Waits until the page has drawn the answer to its last change. */
export const settled = (page, view = "explore") =>
  page.waitForSelector(`#${view}-view[aria-busy=false]`, { timeout: 300_000 });
