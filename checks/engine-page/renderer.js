// @ts-check
// The one three.js renderer, set up as a game would set it up.
import * as THREE from "three";
import { KTX2Loader } from "three/examples/jsm/loaders/KTX2Loader.js";

export const renderer = new THREE.WebGLRenderer({ preserveDrawingBuffer: true });
export const ktx2Loader = new KTX2Loader().setTranscoderPath("/three/examples/jsm/libs/basis/").detectSupport(renderer);

/** Starts a picture on the BACKGROUND of engine_compare.py. @param {number} width @param {number} height @param {boolean} srgb */
export function beginPicture(width, height, srgb) {
  renderer.outputColorSpace = srgb ? THREE.SRGBColorSpace : THREE.LinearSRGBColorSpace;
  renderer.setSize(width, height, false);
  renderer.setClearColor(new THREE.Color().setRGB(64 / 255, 96 / 255, 80 / 255, renderer.outputColorSpace));
}

/** Draws a square tile of the picture. @param {THREE.Object3D} scene @param {THREE.Camera} camera @param {number} index */
export function drawTile(scene, camera, index) {
  const side = renderer.domElement.height;
  renderer.setViewport(index * side, 0, side, side);
  renderer.setScissor(index * side, 0, side, side);
  renderer.setScissorTest(true);
  renderer.render(scene, camera);
  renderer.setScissorTest(false);
}

export function endPicture() {
  const gl = renderer.getContext();
  for (let code = gl.getError(); code; code = gl.getError()) console.error(`WebGL error 0x${code.toString(16)}`);
  return renderer.domElement.toDataURL();
}
