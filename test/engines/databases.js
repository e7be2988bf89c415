// PostgreSQL and SQLite, through their own programs. Each `run` takes a script and gives the rows of its last query.
import { execFileSync } from "node:child_process";
import { chownSync, existsSync, mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

function output(program, args, options) {
  try {
    return execFileSync(program, args, { encoding: "utf8", stdio: "pipe", maxBuffer: 2 ** 28, ...options });
  } catch (error) {
    throw new Error(error.stderr || error.message);
  }
}

export const sqlite = {
  run: (setup, query) =>
    JSON.parse(output("sqlite3", ["-bail", "-json", ":memory:"], { input: `${setup};\n${query};` }) || "[]"),
};

/** Debian keeps the server's programs off the PATH. */
function postgresProgram(name) {
  const home = "/usr/lib/postgresql";
  return existsSync(home) ? join(home, String(Math.max(...readdirSync(home).map(Number))), "bin", name) : name;
}

/** A server of its own, which listens only on a socket in a private folder. */
export function startPostgres() {
  const folder = mkdtempSync(join(tmpdir(), "risksvm-"));
  const idOf = (flag) => Number(output("id", [flag, "nobody"]));
  // PostgreSQL refuses to run as root.
  const owner = process.getuid() === 0 ? { uid: idOf("-u"), gid: idOf("-g") } : {};
  if (owner.uid) chownSync(folder, owner.uid, owner.gid);
  const asOwner = (name, ...args) =>
    output(postgresProgram(name), ["-D", join(folder, "data"), ...args], {
      ...owner,
      cwd: folder,
      env: { PATH: process.env.PATH },
    });
  asOwner("initdb", "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C.UTF-8");
  const settings = `-c listen_addresses= -c unix_socket_directories='${folder}' -c fsync=off -c timezone=Asia/Kolkata`;
  asOwner("pg_ctl", "--wait", "--log", join(folder, "log"), "-o", settings, "start");
  const flags = [
    "-XqAt",
    "-v",
    "ON_ERROR_STOP=1",
    `host='${folder}' port=5432 user=test dbname=postgres client_encoding=UTF8`,
  ];
  return {
    run(setup, query) {
      const input = `BEGIN;\n${setup};\nSELECT coalesce(json_agg(q), '[]') FROM (${query}) AS q;\nROLLBACK;`;
      return JSON.parse(output(postgresProgram("psql"), flags, { input }));
    },
    stop() {
      asOwner("pg_ctl", "--wait", "--mode=immediate", "stop");
      rmSync(folder, { recursive: true });
    },
  };
}
