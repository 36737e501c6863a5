// @ts-check
// Draws images, panoramas and cube maps in three.js, each through the loader that its extension calls for.
import * as THREE from "three";
import { EXRLoader } from "three/examples/jsm/loaders/EXRLoader.js";
import { HDRLoader } from "three/examples/jsm/loaders/HDRLoader.js";
import { beginPicture, drawTile, endPicture, ktx2Loader, renderer } from "./renderer.js";

/** @import { Drawing, Job, Recorder } from "./main.js" */

/** @param {string} url @param {boolean} srgb @returns {Promise<THREE.Texture>} */
async function loadTexture(url, srgb) {
  if (url.endsWith(".ktx2")) return ktx2Loader.loadAsync(url);
  if (url.endsWith(".hdr")) return new HDRLoader().loadAsync(url);
  if (url.endsWith(".exr")) return new EXRLoader().loadAsync(url);
  const texture = await new THREE.TextureLoader().loadAsync(url);
  texture.colorSpace = srgb ? THREE.SRGBColorSpace : THREE.NoColorSpace;
  // Top row first, as glTF and KTX 2 have it.
  texture.flipY = false;
  return texture;
}

/** The size of each view of an image. engine_raylib_window.py has the same. @param {number} width @param {number} height */
function viewSizes(width, height) {
  const scales = { "1:1": 1, "1:4": 1 / 4, "1:32": 1 / 32, ...(Math.max(width, height) <= 64 && { "4:1": 4 }) };
  return Object.entries(scales).map(([view, scale]) => ({ view, x: Math.ceil(width * scale), y: Math.ceil(height * scale) }));
}

/** @param {Job} job @param {Recorder} record */
export async function drawImage(job, record) {
  const srgb = job.usage === "color" || job.usage === "pixel-art";
  const camera = new THREE.OrthographicCamera(-1, 1, -1, 1, -1, 1);
  const quad = new THREE.PlaneGeometry(2, 2);

  /** @param {THREE.Texture} map @param {Drawing} drawing @param {string} suffix */
  function draw(map, drawing, suffix) {
    if (job.usage === "pixel-art") map.magFilter = map.minFilter = THREE.NearestFilter;
    const material = new THREE.MeshBasicMaterial({ map, transparent: srgb, side: THREE.DoubleSide, forceSinglePass: true });
    if (job.usage === "mask") material.color.setRGB(1, 0, 0);
    for (const { view, x, y } of viewSizes(map.width, map.height)) {
      beginPicture(x, y, srgb);
      renderer.render(new THREE.Mesh(quad, material), camera);
      drawing.pictures[view + suffix] = endPicture();
    }
    drawing.facts.size = [map.width, map.height];
    drawing.facts.mips = map.generateMipmaps || map.mipmaps.length > 1;
    map.dispose();
  }

  await record("source", async (drawing) => {
    const mipless = await loadTexture(job.source[0], srgb);
    mipless.minFilter = THREE.LinearFilter;
    draw(mipless, drawing, " without mips");
    draw(await loadTexture(job.source[0], srgb), drawing, "");
  });
  for (const [platform, url] of Object.entries(job.cooked)) {
    await record(platform, async (drawing) => draw(await loadTexture(url, srgb), drawing, ""));
  }
}

/** Looks along each axis from the middle of a scene. @param {THREE.Scene} scene */
function drawAllAround(scene) {
  const camera = new THREE.PerspectiveCamera(90);
  beginPicture(6 * 64, 64, true);
  [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]].forEach(([x, y, z], index) => {
    camera.lookAt(x, y, z);
    drawTile(scene, camera, index);
  });
  return endPicture();
}

/** A mirror ball and a matte ball, lit by a texture alone. @param {THREE.Texture} environment */
function drawBalls(environment) {
  const camera = new THREE.OrthographicCamera(-1, 1, 1, -1, -1, 1);
  beginPicture(2 * 64, 64, true);
  [{ metalness: 1, roughness: 0.2 }, { metalness: 0, roughness: 1 }].forEach((surface, index) => {
    const scene = new THREE.Scene().add(new THREE.Mesh(new THREE.SphereGeometry(1), new THREE.MeshStandardMaterial(surface)));
    scene.environment = environment;
    drawTile(scene, camera, index);
  });
  return endPicture();
}

/** @param {Job} job @param {Recorder} record */
export async function drawPanorama(job, record) {
  for (const [file, url] of Object.entries({ source: job.source[0], ...job.cooked })) {
    await record(file, async (drawing) => {
      const texture = await loadTexture(url, true);
      texture.mapping = THREE.EquirectangularReflectionMapping;
      // KTX2Loader gives any uncompressed texture nearest filtering, whatever the file says.
      texture.magFilter = THREE.LinearFilter;
      const scene = new THREE.Scene();
      scene.background = texture;
      drawing.pictures.background = drawAllAround(scene);
      // Prefiltering a large panorama takes a software renderer many seconds.
      if (texture.width <= 256) drawing.pictures.light = drawBalls(texture);
      drawing.facts.size = [texture.width, texture.height];
      texture.dispose();
    });
  }
}

/** @param {Job} job @param {Recorder} record */
export async function drawCube(job, record) {
  /** @param {THREE.Texture} texture @param {Drawing} drawing */
  function draw(texture, drawing) {
    if (!("isCubeTexture" in texture)) console.error("it loads as a 2D texture");
    const scene = new THREE.Scene();
    scene.background = texture;
    drawing.pictures.background = drawAllAround(scene);
    texture.dispose();
  }
  await record("source", async (drawing) => draw(await new THREE.CubeTextureLoader().loadAsync(job.source), drawing));
  for (const [platform, url] of Object.entries(job.cooked)) {
    await record(platform, async (drawing) => draw(await loadTexture(url, true), drawing));
  }
}
