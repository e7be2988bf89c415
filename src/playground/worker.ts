// All that computes runs here, so that the page stays responsive.
import { expose } from "comlink";
import { sceneOf } from "./explore/scene.js";
import { answer } from "./your-data/jobs.js";

const work = { sceneOf, answer };
export type Work = typeof work;

expose(work);
