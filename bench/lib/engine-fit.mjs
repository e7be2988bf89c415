// Fits one table through DuckDB in a process of its own, and prints what that cost.
import { fitInEngine } from "../../dist/node.js";

const { table, options } = JSON.parse(process.argv[2]);
const { classifiers, training } = (await fitInEngine({ table }, options)).data;
const { userCPUTime, systemCPUTime, maxRSS } = process.resourceUsage();
const cost = { wall: process.uptime(), cpu: (userCPUTime + systemCPUTime) / 1e6, bytes: 1024 * maxRSS };
console.log(JSON.stringify({ ...training.engine, gap: classifiers[0].gap, ...cost }));
