#!/usr/bin/env node
// `node dist/cli.js` is the installed command.
await import(new URL("../bin/risksvm.cjs", import.meta.url).href);
