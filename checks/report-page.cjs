// @ts-check
// Opens a report in Chromium, uses it, and prints what it saw as JSON. A second argument saves a screenshot.
const { chromium } = require("playwright-core");
const { execFileSync } = require("node:child_process");
const { pathToFileURL } = require("node:url");

/** @param {string} file @param {string | undefined} screenshot */
async function main(file, screenshot) {
  const executablePath = execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();
  const browser = await chromium.launch({ executablePath, args: ["--disable-gpu", "--disable-background-networking"] });
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 } });
  /** @type {string[]} */
  const problems = [];
  page.on("pageerror", (error) => problems.push(error.message));
  page.on("dialog", (dialog) => problems.push("a script ran") && dialog.dismiss());
  page.on("request", (request) => request.isNavigationRequest() || request.url().startsWith("data:") || problems.push(request.url()));
  await page.goto(pathToFileURL(file).href);
  const loadMs = await page.evaluate(() => performance.now());
  if (screenshot) await page.screenshot({ path: screenshot, fullPage: true });

  await page.locator("#assets th button").first().click();
  const names = await page.locator("#assets td:first-child").allTextContents();
  const slider = page.locator(".wipe input").first(), hasCloseUps = (await slider.count()) > 0;
  if (hasCloseUps) await slider.fill("20");
  const isDrawn = (/** @type {string} */ selector) =>
    page.locator(selector).first().evaluate((/** @type {HTMLCanvasElement} */ canvas) =>
      new Set(canvas.getContext("2d")?.getImageData(0, 0, canvas.width, canvas.height).data).size > 4);
  console.log(JSON.stringify({
    problems,
    loadMs,
    names,
    rows: names.length,
    meshes: await page.locator("#meshes tbody tr").count(),
    treemapDrawn: await isDrawn("#memory canvas"),
    errorMapDrawn: hasCloseUps && (await isDrawn("#worst canvas")),
    wiped: hasCloseUps && (await page.locator(".wipe img + img").first().evaluate((image) => getComputedStyle(image).clipPath)).includes("20%"),
  }));
  await browser.close();
}

main(process.argv[2], process.argv[3]);
