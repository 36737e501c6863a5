// @ts-check
// Draws each job of /jobs.json and posts the results to /result. engine_browser.py is the other side.
import { drawModel } from "./models.js";
import { drawSprite } from "./pixi.js";
import { drawCube, drawImage, drawPanorama } from "./textures.js";

/**
 * @typedef {object} Job
 * @property {"model" | "image" | "panorama" | "cube" | "sprite"} kind
 * @property {string[]} source One URL, or the six faces of a cube.
 * @property {Record<string, string>} cooked A URL for each platform.
 * @property {"color" | "data" | "mask" | "pixel-art"} usage
 *
 * @typedef {object} Drawing What an engine made of one file.
 * @property {Record<string, string>} pictures A data URL for each view.
 * @property {Record<string, unknown>} facts
 * @property {string[]} errors
 *
 * @typedef {(file: string, draw: (drawing: Drawing) => Promise<void>) => Promise<void>} Recorder
 * Runs `draw` for "source" or a platform, and keeps its drawing along with whatever went wrong.
 */

const DRAW = { model: drawModel, image: drawImage, panorama: drawPanorama, cube: drawCube, sprite: drawSprite };

/** @type {string[]} */
let errors = [];
console.error = (...words) => errors.push(words.join(" "));

/** @type {Job[]} */
const jobs = await (await fetch("/jobs.json")).json();
const results = [];
for (const job of jobs) {
  /** @type {Record<string, Drawing>} */
  const drawings = {};
  await DRAW[job.kind](job, async (file, draw) => {
    const drawing = (drawings[file] ??= { pictures: {}, facts: {}, errors: [] });
    errors = drawing.errors;
    await draw(drawing).catch((error) => errors.push(String(error)));
  });
  results.push(drawings);
}
await fetch("/result", { method: "POST", body: JSON.stringify(results) });
