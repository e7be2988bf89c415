const { existsSync, readFileSync } = require("node:fs");
const { Script } = require("node:vm");

const FOLDER = `${__dirname}/../dist/quick`;

/** Bytecode is safe only for the V8, and the kind of machine, that compiled it. */
const bytecodeOf = (bundle) => `${FOLDER}/${bundle}-${process.versions.v8}-${process.platform}-${process.arch}.bin`;

/** Runs a bundle, from the bytecode that the build kept if that suits. */
function start(bundle) {
  const [filename, bytecode] = [`${FOLDER}/main-${bundle}.cjs`, bytecodeOf(bundle)];
  const cachedData = existsSync(bytecode) ? readFileSync(bytecode) : undefined;
  const script = new Script(`(function (require) {${readFileSync(filename, "utf8")}\n})`, { filename, cachedData });
  script.runInThisContext()(require);
  return script;
}

module.exports = { bytecodeOf, start };
