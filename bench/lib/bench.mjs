import { existsSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { solve } from "../../dist/index.js";
import { Peers } from "./peers.mjs";

const BUNDLED = fileURLToPath(new URL("../../data", import.meta.url));

/** What a race is handed: the command's options (`ours`, `cpu`, `cap`, `verbose`), a clock, the data and the peers. */
export class Bench {
  constructor(options) {
    Object.assign(this, options, { cpu: options.cpu || options.ours });
    this.peers = new Peers(this);
  }

  /** In seconds. */
  now() {
    if (!this.cpu) return performance.now() / 1e3;
    const { user, system } = process.cpuUsage();
    return (user + system) / 1e6;
  }

  /** The quickest of as many calls as fit in `budget` seconds. Peers are timed the same way. */
  async time(call, budget = 1) {
    let [seconds, spent, result] = [Infinity, 0, undefined];
    while (spent < budget) {
      const start = this.now();
      result = await call();
      const took = this.now() - start;
      [seconds, spent] = [Math.min(seconds, took), spent + took];
    }
    return { seconds, result };
  }

  timeSolve(data, spec, options = {}, budget = 1) {
    return this.time(() => solve(data, spec, { timeLimit: this.cap, ...options }), budget);
  }

  /** The path of a real data set, if it is there. */
  find(file) {
    return [this.data, BUNDLED].flatMap((folder) => (folder ? join(folder, file) : [])).find(existsSync);
  }

  wants(name) {
    return name.includes(this.only ?? "");
  }
}
