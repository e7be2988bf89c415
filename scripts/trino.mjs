// A Trino coordinator and two workers, on loopback only: node scripts/trino.mjs install|start|stop
// TRINO_PREFIX may name a conda environment that already holds trino-server.
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { pbkdf2Sync, randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, openSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { dirname, join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { fileURLToPath } from "node:url";

const CACHE = fileURLToPath(new URL("../.cache", import.meta.url));
const PREFIX = resolve(process.env.TRINO_PREFIX ?? join(CACHE, "trino"));
const HOME = join(PREFIX, "opt/trino-server");
const LOOPBACK = "127.0.0.1";
const NODES = ["coordinator", "worker1", "worker2"];
const START_SECONDS = 400;

export function install() {
  if (existsSync(HOME)) return;
  if (process.env.TRINO_PREFIX) throw new Error(`TRINO_PREFIX names ${PREFIX}, which holds no trino-server`);
  try {
    execFileSync("micromamba", ["create", "-y", "-q", "-p", PREFIX, "-c", "conda-forge", "trino-server=434"], {
      stdio: ["ignore", 2, 2],
    });
  } catch (error) {
    throw error.code === "ENOENT"
      ? new Error("install micromamba, or set TRINO_PREFIX to an environment with trino-server")
      : error;
  }
}

async function freePorts(count) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, LOOPBACK));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}

function writeProperties(path, properties) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(
    path,
    Object.entries(properties)
      .map(([key, value]) => `${key}=${value}\n`)
      .join(""),
  );
}

/** Adds an HTTPS port that asks the user "analyst" for the password. */
function secured(folder, port, password) {
  const [keystore, key] = [join(folder, "keystore.p12"), randomBytes(12).toString("hex")];
  const keytool = (...flags) =>
    execFileSync(join(PREFIX, "bin/keytool"), [...flags, "-alias", "trino", "-keystore", keystore, "-storepass", key], {
      stdio: "pipe",
    });
  keytool("-genkeypair", "-keyalg", "RSA", "-dname", `CN=${LOOPBACK}`, "-ext", `san=ip:${LOOPBACK}`);
  keytool("-exportcert", "-rfc", "-file", join(folder, "certificate.pem"));
  const salt = randomBytes(16);
  writeFileSync(
    join(folder, "passwords"),
    `analyst:1000:${salt.toString("hex")}:${pbkdf2Sync(password, salt, 1000, 64, "sha1").toString("hex")}\n`,
  );
  writeProperties(join(folder, "coordinator/etc/password-authenticator.properties"), {
    "password-authenticator.name": "file",
    "file.password-file": join(folder, "passwords"),
  });
  return {
    "http-server.https.enabled": true,
    "http-server.https.port": port,
    "http-server.https.keystore.path": keystore,
    "http-server.https.keystore.key": key,
    "http-server.authentication.type": "PASSWORD",
    "http-server.authentication.allow-insecure-over-http": true,
  };
}

function launch(folder, name, properties) {
  const cwd = join(folder, name);
  writeProperties(join(cwd, "etc/config.properties"), properties);
  writeProperties(join(cwd, "etc/catalog/hive.properties"), {
    "connector.name": "hive",
    "hive.metastore": "file",
    "hive.metastore.catalog.dir": `file://${join(folder, "metastore")}`,
    "hive.security": "allow-all",
  });
  writeProperties(join(cwd, "etc/catalog/memory.properties"), { "connector.name": "memory" });
  const log = openSync(join(cwd, "log"), "w");
  const flags = [
    "-Xmx2G",
    "-XX:+UseG1GC",
    "-XX:TieredStopAtLevel=1",
    "-Djdk.attach.allowAttachSelf=true",
    "-Dconfig=etc/config.properties",
  ];
  const child = spawn(
    join(PREFIX, "bin/java"),
    [...flags, `-Drisksvm.node=${cwd}`, "-cp", join(HOME, "lib/*"), "io.trino.server.TrinoServer"],
    {
      cwd,
      detached: true,
      stdio: ["ignore", log, log],
    },
  );
  child.unref();
  writeFileSync(join(cwd, "pid"), String(child.pid));
}

/** The process of a node, if it still runs. An id that has gone to another process does not count. */
export function pidOf(folder, name) {
  const cwd = join(folder, name);
  if (!existsSync(join(cwd, "pid"))) return undefined;
  const pid = readFileSync(join(cwd, "pid"), "utf8");
  const { stdout, error } = spawnSync("ps", ["-ww", "-o", "args=", "-p", pid], { encoding: "utf8" });
  if (error) throw error;
  return stdout.includes(`=${cwd} `) ? Number(pid) : undefined;
}

async function workersSeen(port) {
  const headers = { "X-Trino-User": "setup" };
  const body = "SELECT node_id FROM system.runtime.nodes WHERE state = 'active' AND NOT coordinator";
  let workers = 0;
  for (let url = `http://${LOOPBACK}:${port}/v1/statement`, request = { method: "POST", body }; url; request = {}) {
    const page = await (await fetch(url, { ...request, headers })).json();
    workers += page.data?.length ?? 0;
    url = page.nextUri;
  }
  return workers;
}

/** Starts a cluster that keeps all of its files in `folder`. With a password, it also listens for HTTPS. */
export async function start(folder, { password } = {}) {
  install();
  if (NODES.some((name) => pidOf(folder, name))) throw new Error("the cluster is running; stop it first");
  for (const old of ["plugins", "keystore.p12", ...NODES]) rmSync(join(folder, old), { recursive: true, force: true });
  for (const part of ["plugins", "metastore"]) mkdirSync(join(folder, part), { recursive: true });
  for (const plugin of ["hive", "memory", "password-authenticators"])
    symlinkSync(join(HOME, "plugin", plugin), join(folder, "plugins", plugin));
  const ports = await freePorts(NODES.length + 1);
  const secret = randomBytes(32).toString("hex");
  const leading = {
    "node-scheduler.include-coordinator": false,
    "web-ui.enabled": false,
    "query.remote-task.max-error-duration": "20s",
    ...(password && secured(folder, ports[3], password)),
  };
  for (const [k, name] of NODES.entries())
    launch(folder, name, {
      coordinator: k === 0,
      "http-server.http.port": ports[k],
      "discovery.uri": `http://${LOOPBACK}:${ports[0]}`,
      "internal-communication.shared-secret": secret,
      "node.environment": "test",
      "node.id": name,
      "node.bind-ip": LOOPBACK,
      "node.internal-address": LOOPBACK,
      "plugin.dir": join(folder, "plugins"),
      ...(k === 0 && leading),
    });

  const logOf = (name) => readFileSync(join(folder, name, "log"), "utf8");
  for (let waited = 0; waited < START_SECONDS && NODES.every((name) => pidOf(folder, name)); waited++) {
    await setTimeout(1000);
    if (
      NODES.every((name) => logOf(name).includes("SERVER STARTED")) &&
      (await workersSeen(ports[0]).catch(() => 0)) === 2
    )
      return {
        address: `trino://analyst@${LOOPBACK}:${ports[0]}`,
        secureAddress: password && `trino+https://analyst@${LOOPBACK}:${ports[3]}`,
      };
  }
  const failed = NODES.find((name) => !pidOf(folder, name)) ?? NODES[0];
  stop(folder);
  throw new Error(`the cluster did not start. The log of its ${failed} ends:\n${logOf(failed).slice(-2000)}`);
}

export function stop(folder) {
  for (const pid of NODES.map((name) => pidOf(folder, name))) if (pid) process.kill(pid, "SIGKILL");
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const folder = join(CACHE, "trino-cluster");
  const actions = { install, start: async () => console.log((await start(folder)).address), stop: () => stop(folder) };
  try {
    if (!Object.hasOwn(actions, process.argv[2])) throw new Error("run: node scripts/trino.mjs install|start|stop");
    await actions[process.argv[2]]();
  } catch (error) {
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  }
}
