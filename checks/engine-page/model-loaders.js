// @ts-check
// Loads a model with three.js's own loader for its format.
import * as THREE from "three";
import { MeshoptDecoder } from "three/examples/jsm/libs/meshopt_decoder.module.js";
import { FBXLoader } from "three/examples/jsm/loaders/FBXLoader.js";
import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { MTLLoader } from "three/examples/jsm/loaders/MTLLoader.js";
import { OBJLoader } from "three/examples/jsm/loaders/OBJLoader.js";
import { PLYLoader } from "three/examples/jsm/loaders/PLYLoader.js";
import { STLLoader } from "three/examples/jsm/loaders/STLLoader.js";
import { ktx2Loader } from "./renderer.js";

/** @typedef {{ scene: THREE.Object3D, animations: THREE.AnimationClip[] }} Model */

/** @param {string} url @returns {Promise<Model>} */
export async function loadModel(url) {
  // Only glTF's loader waits for its textures, so the manager waits for the others'.
  const manager = new THREE.LoadingManager();
  const texturesLoaded = new Promise((resolve) => (manager.onLoad = () => resolve(null)));
  manager.itemStart("model");
  const model = await parse(url, manager);
  manager.itemEnd("model");
  await texturesLoaded;
  return model;
}

/** three.js takes the colours of FBX and MTL materials for sRGB, but Blender and Maya write them linear. @param {THREE.Object3D} scene */
function takeColorsAsLinear(scene) {
  /** @type {Set<THREE.MeshPhongMaterial>} */
  const materials = new Set();
  scene.traverse((object) => object instanceof THREE.Mesh && [object.material].flat().forEach((material) => materials.add(material)));
  for (const { name, color } of materials) {
    // Where the file has no material, three.js makes up a grey one, and glTF's is white.
    if (name === THREE.Loader.DEFAULT_MATERIAL_NAME) color.set("white");
    else color.convertLinearToSRGB();
  }
}

/** @param {string} url @param {THREE.LoadingManager} manager @returns {Promise<Model>} */
async function parse(url, manager) {
  switch (url.split(".").pop()?.toLowerCase()) {
    case "fbx": {
      const scene = await Object.assign(new FBXLoader(manager), { trimAnimationClips: true }).loadAsync(url);
      takeColorsAsLinear(scene);
      // FBX counts in centimetres times this factor, and glTF in metres.
      const metres = new THREE.Group().add(scene);
      metres.scale.setScalar((scene.userData.unitScaleFactor ?? 1) / 100);
      return { scene: metres, animations: scene.animations };
    }
    case "obj": {
      const text = await (await fetch(url)).text();
      const loader = new OBJLoader(manager);
      const library = /^mtllib (.*)/m.exec(text)?.[1].trim();
      const libraryUrl = library && new URL(library, location.origin + url).href;
      if (libraryUrl && (await fetch(libraryUrl)).ok) loader.setMaterials(await new MTLLoader(manager).loadAsync(libraryUrl));
      const scene = loader.parse(text);
      takeColorsAsLinear(scene);
      return { scene, animations: [] };
    }
    case "ply": {
      const geometry = await new PLYLoader(manager).loadAsync(url);
      const material = new THREE.MeshBasicMaterial({ vertexColors: geometry.hasAttribute("color") });
      const hasFaces = /^element face [1-9]/m.test(await (await fetch(url)).text());
      return { scene: hasFaces ? new THREE.Mesh(geometry, material) : new THREE.Points(geometry), animations: [] };
    }
    case "stl": {
      const geometry = await new STLLoader(manager).loadAsync(url);
      const material = new THREE.MeshBasicMaterial({ vertexColors: geometry.hasAttribute("color") });
      return { scene: new THREE.Mesh(geometry, material), animations: [] };
    }
    default:
      return new GLTFLoader(manager).setKTX2Loader(ktx2Loader).setMeshoptDecoder(MeshoptDecoder).loadAsync(url);
  }
}
