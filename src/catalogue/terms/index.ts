export { ball } from "./ball.js";
export { penalty } from "./penalty.js";
export { squared } from "./squared.js";
