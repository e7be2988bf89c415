// A synthetic table for `npm start` and the manual's picture. As in most real ones, its effects bend and interact.
import { randomNumbers } from "../bench/lib/generated.mjs";

const PLANS = { basic: 19, family: 34, premium: 52 };

/** CSV text. `priceRise` multiplies every bill. */
export function subscribers(count, { seed, priceRise = 1 }) {
  const { uniform, normal } = randomNumbers(seed);
  const lines = Array.from({ length: count }, (_, i) => {
    const plan = Object.keys(PLANS)[Math.floor(3 * uniform())];
    const bill = priceRise * PLANS[plan] * Math.exp(0.2 * normal());
    const [months, age] = [1 + Math.floor(60 * uniform() ** 1.3), 18 + Math.floor(62 * uniform())];
    const hours = 80 * uniform() ** 1.5;
    const newcomer = 2.5 * Math.exp(-months / 4);
    const contractEnds = 2.2 * Math.exp(-(((months - 24) / 4) ** 2));
    const poorValue = (2.5 * (bill / 35)) / (1 + Math.exp((hours - 15) / 4));
    const logOdds = -4.4 + newcomer + contractEnds + poorValue + ((age - 52) / 24) ** 2;
    const outcome = uniform() < 1 / (1 + Math.exp(-logOdds)) ? "left" : "stayed";
    return [`C${1e5 * seed + i}`, plan, `$${bill.toFixed(2)}`, months, age, hours.toFixed(1), outcome].join(",");
  });
  return ["customer,plan,bill,months,age,hours,outcome", ...lines, ""].join("\n");
}
