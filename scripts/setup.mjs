// Makes a fresh clone usable: installs the development tools when they are missing, then builds.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const root = new URL("..", import.meta.url);
const run = (command) => execSync(command, { cwd: root, stdio: ["ignore", 2, 2] });

// The flags undo what `npm install --global git+URL` hands down to this script.
if (!existsSync(new URL("node_modules/assemblyscript", root)))
  run("npm ci --ignore-scripts --include=dev --global=false --no-audit --no-fund");
run("node scripts/build.mjs");
