// @ts-check
// Draws an image as a PixiJS sprite, at its own size.
import { Application, Assets, Sprite, extensions, loadKTX2, setKTXTranscoderPath } from "pixi.js";

/** @import { Job, Recorder } from "./main.js" */

/** @type {Promise<Application> | undefined} */
let started;

async function start() {
  extensions.add(loadKTX2);
  const transcoder = `${location.origin}/pixi/transcoders/ktx/libktx`;
  setKTXTranscoderPath({ jsUrl: `${transcoder}.js`, wasmUrl: `${transcoder}.wasm` });
  const app = new Application();
  await app.init({ background: "#406050", preference: "webgl", autoStart: false, preserveDrawingBuffer: true });
  return app;
}

/** @param {Job} job @param {Recorder} record */
export async function drawSprite(job, record) {
  for (const [file, url] of Object.entries({ source: job.source[0], ...job.cooked })) {
    await record(file, async (drawing) => {
      const app = await (started ??= start());
      const sprite = new Sprite(await Assets.load(url));
      app.renderer.resize(sprite.width, sprite.height);
      app.renderer.render(sprite);
      drawing.pictures["1:1"] = app.canvas.toDataURL();
      drawing.facts.size = [sprite.width, sprite.height];
    });
  }
}
