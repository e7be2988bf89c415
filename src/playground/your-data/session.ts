// Keeps the model and its report through a reload. The browser forgets them with the tab, and never holds the tables.
import { answerTo, type Order, pageOf, type State } from "./state.js";

const KEY = "risksvm-model";

export const savedPartsOf = (state: State) => ({ json: answerTo(state, "model")?.value?.json, page: pageOf(state) });

/** Returns whether a reload would lose nothing. */
export function remember({ json, page }: ReturnType<typeof savedPartsOf>): boolean {
  try {
    sessionStorage.removeItem(KEY);
    if (json) sessionStorage.setItem(KEY, JSON.stringify({ json, page }));
    return true;
  } catch {
    // The model is over the quota, or the user forbids storage.
    return !json;
  }
}

export function remembered(): Order | undefined {
  try {
    const { json, page } = JSON.parse(sessionStorage.getItem(KEY) ?? "{}");
    return json && { file: new File([json], "the model from before the reload"), page };
  } catch {
    return undefined;
  }
}
