import { readFileSync } from "node:fs";
import { afterAll, beforeAll, expect, inject, onTestFinished } from "vitest";
import { launchBrowser } from "../../scripts/browser.mjs";

/** Starts the project's browser for a test file. A page opened with the result fails its test by any error or foreign request. */
export function useBrowser() {
  let browser;
  beforeAll(async () => {
    browser = await launchBrowser(inject("browser"));
  });
  afterAll(() => browser?.close());

  return async (url, options = {}) => {
    const context = await browser.newContext({ viewport: { width: 1280, height: 900 }, ...options });
    // No wait is a claim about speed, so a busy machine gets as long as it needs.
    context.setDefaultTimeout(300_000);
    const faults = [];
    context.on("console", (message) => ["error", "warning"].includes(message.type()) && faults.push(message.text()));
    context.on("weberror", (error) => faults.push(String(error.error())));
    context.on("request", (request) => {
      const own = request.url() === url || (/^http/.test(url) && request.url().startsWith(`${new URL(url).origin}/`));
      if (request.method() !== "GET" || !(own || /^(blob|data):/.test(request.url())))
        faults.push(`${request.method()} ${request.url()}`);
    });
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    const page = await context.newPage();
    await page.goto(url);
    return page;
  };
}

export const inChromium = inject("browser") === "chromium";

/** The text of the file that a button saves. */
export async function savedBy(page, name) {
  const press = () => page.getByRole("button", { name }).click();
  if (inChromium) {
    const [download] = await Promise.all([page.waitForEvent("download"), press()]);
    return readFileSync(await download.path(), "utf8");
  }
  // Firefox gives the driver no id for the download of a blob, so the blob is read on its way there.
  const offered = await page.evaluateHandle(() => {
    const [{ createObjectURL }, { promise, resolve }] = [URL, Promise.withResolvers()];
    URL.createObjectURL = (blob) => {
      URL.createObjectURL = createObjectURL;
      resolve(blob.text());
      return createObjectURL(blob);
    };
    return { promise };
  });
  await press();
  return offered.evaluate(({ promise }) => promise);
}

export const overflow = (page) =>
  page.evaluate(() => document.documentElement.scrollWidth - document.documentElement.clientWidth);

/** The controls in sight that a screen reader would find no name for. */
export const unlabelled = (page) =>
  page.$$eval("input, select, button, progress, iframe, [tabindex], [role=img]", (controls) =>
    controls
      .filter((one) => one.checkVisibility())
      .filter(
        (one) => !(one.ariaLabel || one.title || one.labels?.length || (one.matches("button") && one.textContent)),
      )
      .map((one) => one.outerHTML),
  );
