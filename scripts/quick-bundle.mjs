// How the bundle of `risksvm predict` differs from the others. bin/risksvm.cjs says why.

/** Commander loads child_process for a kind of subcommand that we have none of. */
const UNUSED = /^node:child_process$|\/engines\/index\.js$/;

const withoutUnused = {
  name: "without-unused",
  setup(bundler) {
    bundler.onResolve({ filter: UNUSED }, ({ path }) => ({ path, namespace: "unused" }));
    bundler.onLoad({ filter: /./, namespace: "unused" }, () => ({ contents: "" }));
  },
};

export const quickOptions = {
  format: "cjs",
  splitting: false,
  minify: true,
  outExtension: { ".js": ".cjs" },
  plugins: [withoutUnused],
};
