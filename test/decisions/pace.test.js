import { expect, test } from "vitest";
import { quietly } from "../../src/linalg/steps.js";
import { pacer } from "../../src/pool/pace.js";

test("cancelling closes the work, and the work within it", async () => {
  const controller = new AbortController();
  let closed = false;
  function* work() {
    try {
      controller.abort(new Error("enough"));
      yield "progress";
    } finally {
      closed = true;
    }
  }
  await expect(pacer(controller.signal)(quietly(work()))).rejects.toThrow("enough");
  expect(closed).toBe(true);
});
