// How the bundle of `risksvm predict` differs from the others. bin/risksvm.cjs says why.

/** Commander loads child_process for a kind of subcommand that we have none of. */
const UNUSED = /^node:child_process$|\/engines\/index\.js$/;

/** Only a kernel model needs it, and with its WebAssembly it would be a third of the bundle. */
const KERNEL_SCORER = /\/solver\/score\.js$/;

const withoutUnused = {
  name: "without-unused",
  setup(bundler) {
    bundler.onResolve({ filter: UNUSED }, ({ path }) => ({ path, namespace: "unused" }));
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
    bundler.onResolve({ filter: KERNEL_SCORER }, ({ kind }) =>
      kind === "dynamic-import" ? { path: "./score.cjs", external: true } : undefined,
    );
  },
};

export const quickOptions = {
  format: "cjs",
  splitting: false,
  minify: true,
  entryNames: "[name]",
  outExtension: { ".js": ".cjs" },
  plugins: [withoutUnused],
};
