// Makes a fresh clone usable: installs the development tools when they are missing, then builds.
import { execSync } from "node:child_process";
import { existsSync } from "node:fs";

const root = new URL("..", import.meta.url);
const run = (command) => execSync(command, { cwd: root, stdio: ["ignore", 2, 2] });

// npm builds a git dependency in a temporary clone. Under --global it also links that clone over the install that is
// under way, which no script can repair.
if (
  process.env.npm_config_global === "true" &&
  !process.env.npm_config_install_links &&
  process.env._PACOTE_NO_PREPARE_
) {
  console.error(
    "To install this globally from git, add --install-links. Or run: npm pack git+URL && npm install --global ./risksvm-*.tgz",
  );
  process.exit(1);
}

// The flags undo what `npm install --global FOLDER` hands down to this script.
if (!existsSync(new URL("node_modules/assemblyscript", root)))
  run("npm ci --ignore-scripts --include=dev --global=false --no-audit --no-fund");
run("node scripts/build.mjs");
