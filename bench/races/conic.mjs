import { ball, cvar, deltoidal, divergence, logSumExp, meanSemiDev, worstCase } from "../../dist/index.js";
import { correlated, heavyTailed } from "../lib/generated.mjs";
import { peer, solveRace } from "../lib/race.mjs";

const RISKS = {
  logSumExp: logSumExp(1),
  meanSemiDev: meanSemiDev(1, 2),
  "cvar over kl": worstCase(cvar(0.4), divergence("kl", 0.02)),
};

export default solveRace({
  name: "conic",
  about: "Risks that need cones, in the unit `deltoidal` ball, against the better of Clarabel and ECOS.",
  peers: ["Clarabel", "ECOS"].map((name) => peer(name, "conic", [1e-4, 1e-6, 1e-8], { solver: name.toUpperCase() })),
  bars: [[1e-6, 10]],
  heats: [correlated(5_000, 30), heavyTailed(5_000, 30)].flatMap((input) =>
    Object.entries(RISKS).map(([label, risk]) => ({
      input,
      label,
      spec: () => ({ risk, regularizer: [ball(deltoidal(0.85))] }),
    })),
  ),
});
