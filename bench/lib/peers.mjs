// Talks to bench/peers/serve.py, which runs the peers and the referee.
import { spawn, spawnSync } from "node:child_process";
import { createHash } from "node:crypto";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const PACKAGES = ["scikit-learn", "cvxpy", "clarabel", "ecos", "highspy", "pandas", "lightgbm"];
if (process.arch === "x64" && process.platform !== "darwin") PACKAGES.push("scikit-learn-intelex");

const here = (path) => fileURLToPath(new URL(path, import.meta.url));
const digest = (...parts) => parts.reduce((hash, part) => hash.update(part), createHash("sha1")).digest("hex");
const arraysOf = ({ x: { values, indptr, indices }, y }) => (indptr ? { y, values, indptr, indices } : { y, values });

export function installedPython() {
  const prefix = here("../../.cache/peers");
  const python = join(prefix, "bin/python");
  const install = ["create", "-y", "-q", "-p", prefix, "-c", "conda-forge", ...PACKAGES];
  if (!existsSync(python) && spawnSync("micromamba", install, { stdio: ["ignore", 2, 2] }).status !== 0)
    throw new Error(
      `the peers are not installed. Put micromamba on PATH, or run "pip install ${PACKAGES.join(" ")}" and set ` +
        "BENCH_PYTHON to that Python. With --ours no peer is needed",
    );
  return python;
}

export class Peers {
  reused = 0;
  #digests = new WeakMap();
  #answers = new Map();
  #server;

  constructor(bench) {
    this.bench = bench;
  }

  get python() {
    return this.bench.python ?? installedPython();
  }

  /** One thread, and no setting that holds OpenBLAS back. */
  get env() {
    const { OPENBLAS_CORETYPE, OPENBLAS_L2_SIZE, ...env } = process.env;
    const threads = { OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1", MKL_NUM_THREADS: "1", RAYON_NUM_THREADS: "1" };
    return { ...env, ...threads, PYTHONDONTWRITEBYTECODE: "1" };
  }

  /**
   * Runs `fit` of bench/peers/ADAPTER.py. Answers with `seconds`, and the referee's `objective` unless the peer failed
   * or was `capped`.
   */
  async run(adapter, data, spec, setting, cap = this.bench.cap) {
    const request = { adapter, spec, setting, cpu: Boolean(this.bench.cpu) };
    const key = digest(this.#digestOf(data), JSON.stringify(request), readFileSync(here(`../peers/${adapter}.py`)));
    const file = this.bench.cache && join(this.bench.cache, `${key}.json`);
    const kept = this.#answers.get(key) ?? (file && existsSync(file) && JSON.parse(readFileSync(file, "utf8")));
    if (kept && !(kept.capped && kept.seconds < cap)) {
      if (!this.#answers.has(key)) this.reused++;
      return kept;
    }
    const answer = await this.#ask(data, { ...request, cap });
    this.#answers.set(key, answer);
    if (file) {
      mkdirSync(this.bench.cache, { recursive: true });
      writeFileSync(file, JSON.stringify(answer));
    }
    return answer;
  }

  /** The referee's objective at a classifier. */
  async referee(data, spec, model) {
    return (await this.#ask(data, { spec, model })).objective;
  }

  close() {
    if (!this.#server) return;
    this.#server.child.stdin.end();
    rmSync(this.#server.folder, { recursive: true });
    this.#server = undefined;
  }

  #digestOf(data) {
    if (!this.#digests.has(data)) this.#digests.set(data, digest(...Object.values(arraysOf(data))));
    return this.#digests.get(data);
  }

  #start() {
    const child = spawn(this.python, [here("../peers/serve.py")], { env: this.env, stdio: ["pipe", "pipe", 2] });
    child.on("error", (error) => console.error(error.message));
    const answers = createInterface(child.stdout)[Symbol.asyncIterator]();
    return { child, answers, folder: mkdtempSync(join(tmpdir(), "risksvm-bench-")) };
  }

  async #ask(data, request) {
    this.#server ??= this.#start();
    const { child, answers, folder } = this.#server;
    const path = join(folder, this.#digestOf(data));
    if (!existsSync(path)) {
      mkdirSync(path);
      for (const [name, array] of Object.entries(arraysOf(data))) writeFileSync(join(path, name), array);
    }
    child.stdin.write(`${JSON.stringify({ ...request, data: { path, rows: data.x.rows, cols: data.x.cols } })}\n`);
    const { value } = await answers.next();
    if (!value) throw new Error(`${this.python} gave no answer; see its message above`);
    const { versions, ...answer } = JSON.parse(value);
    this.versions = versions;
    return answer;
  }
}
