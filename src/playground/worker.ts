// All that computes runs here, so that the page stays responsive.
import { expose } from "comlink";
import { sceneOf } from "./explore/scene.js";
import * as training from "./your-data/training.js";

const work = { sceneOf, ...training };
export type Work = typeof work;

expose(work);
