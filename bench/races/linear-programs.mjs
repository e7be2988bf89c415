import { ball, cvar, cvarNorm, l1 } from "../../dist/index.js";
import { correlated, heavyTailed, unscaled } from "../lib/generated.mjs";
import { peer, solveRace } from "../lib/race.mjs";
import { real } from "../lib/real.mjs";

const highs = (name, options, primal = false) => peer(`HiGHS ${name}`, "highs", [1e-7, 1e-9], { options, primal });
// On these dense programs HiGHS is often quicker without its presolve, so it gets both chances.
const simplex = [
  highs("simplex, no presolve", { solver: "simplex", presolve: "off" }),
  highs("simplex", { solver: "simplex" }),
];
const interior = [
  highs("interior point, no presolve or crossover", { solver: "ipm", presolve: "off", run_crossover: "off" }),
  highs("interior point", { solver: "ipm" }),
];

const heat = (input, nu, more, norm = ({ cols }) => cvarNorm(1 - 1 / Math.sqrt(cols))) => ({
  input,
  label: `ν = ${nu}`,
  spec: ({ x }) => ({ risk: cvar(1 - nu), regularizer: [ball(norm(x))] }),
  ...more,
});

export default [
  solveRace({
    name: "small-lp",
    about: "The `cvar` risk in the unit ball of the CVaR norm at α*, against HiGHS on the dual program.",
    peers: simplex,
    bars: [[1e-6, 3]],
    heats: [
      ...[0.1, 0.3, 0.5].map((nu) => heat(real("wdbc.csv"), nu)),
      heat(real("sonar.csv.gz"), 0.4),
      heat(unscaled(600, 30), 0.5),
    ],
  }),
  solveRace({
    name: "tall-lp",
    about: "The same linear program on 20,000 rows, against the better of HiGHS's methods.",
    peers: [...interior, ...simplex],
    bars: [[1e-6, 100]],
    heats: [
      heat(real("shuttle.csv.gz", { rows: 20_000 }), 0.25, { bars: [[1e-6, 30]] }),
      heat(unscaled(20_000, 10), 0.6, { bars: [[1e-6, 30]] }),
      heat(correlated(20_000, 40), 0.5),
      heat(heavyTailed(20_000, 40), 0.5),
    ],
  }),
  solveRace({
    name: "wide-lp",
    about: "The `cvar` risk in the unit `l1` ball, against the better of HiGHS's methods on the primal program.",
    peers: [
      highs("simplex, no presolve", { solver: "simplex", presolve: "off" }, true),
      highs("primal simplex", { solver: "simplex", presolve: "off", simplex_strategy: 4 }, true),
      highs("interior point", { solver: "ipm" }, true),
    ],
    bars: [[1e-6, 10]],
    heats: [heat(real("all_leukemia.csv.gz"), 0.3, {}, l1), heat(correlated(150, 8_000), 0.3, {}, l1)],
  }),
];
