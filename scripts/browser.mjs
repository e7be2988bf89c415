// The browsers and the playground's server, for the browser tests, the README's pictures and the benchmark.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";
import { chromium, firefox } from "playwright-core";

const CLI = fileURLToPath(new URL("../bin/risksvm.cjs", import.meta.url));

/** Each browser's programs, and its options, which keep it from the network. */
const BROWSERS = {
  chromium: {
    type: chromium,
    programs: ["chromium", "chromium-browser", "google-chrome"],
    args: ["--disable-gpu", "--disable-quic", "--disable-sync", "--disable-background-networking"],
  },
  firefox: {
    type: firefox,
    programs: ["firefox-esr", "firefox"],
    // This channel drives a stock Firefox, by WebDriver BiDi. From 1.65 Playwright sends a command that ESR 153 lacks.
    channel: "moz-firefox",
    firefoxUserPrefs: {
      "network.dns.disabled": true,
      "network.trr.mode": 5,
      "network.captive-portal-service.enabled": false,
      "dom.push.connection.enabled": false,
    },
  },
};

/** Starts the program that CHROMIUM or FIREFOX names, or else the first on the PATH. */
export function launchBrowser(name = "chromium") {
  const { type, programs, ...options } = BROWSERS[name];
  const variable = name.toUpperCase();
  const executablePath =
    process.env[variable] ??
    process.env.PATH.split(delimiter)
      .flatMap((folder) => programs.map((program) => join(folder, program)))
      .find(existsSync);
  if (!executablePath) throw new Error(`${name} was not found; install it, or set ${variable} to its path`);
  return type.launch({ executablePath, ...options });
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
