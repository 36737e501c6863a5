// @ts-check
// Draws a model in three.js from the front and from behind, at rest and in the middle of its clips.
import * as THREE from "three";
import { loadModel } from "./model-loaders.js";
import { beginPicture, drawTile, endPicture, renderer } from "./renderer.js";

/**
 * @import { Drawing, Job, Recorder } from "./main.js"
 * @import { Model } from "./model-loaders.js"
 * @typedef {{ name: string, clip: number | null, time: number, skinned: boolean, cameras: Cameras }} Pose
 * @typedef {{ view: number[], projection: number[] }[]} Cameras
 * @typedef {(material: THREE.MeshBasicMaterial, geometry: THREE.BufferGeometry, format: string) => THREE.Material} Look
 */

const SIDE = 128;
const MOST_CLIPS = 3;
/** raylib 5.5 samples a clip at this interval, in seconds. */
const FRAME = 0.017;

/** What stands in for each material, where programs cannot be expected to light a surface alike. @type {Record<string, Look>} */
const LOOKS = {
  lit: (material) => material,
  shape: () => new THREE.MeshNormalMaterial({ flatShading: true }),
  normals: (_, geometry) => new THREE.MeshNormalMaterial({ flatShading: !geometry.hasAttribute("normal") }),
  color: ({ color, map, vertexColors, transparent, opacity, alphaMap, alphaTest }) =>
    new THREE.MeshBasicMaterial({ color, map: map?.image ? map : null, vertexColors, transparent, opacity, alphaMap, alphaTest }),
  // raylib's default shader multiplies stored values, with no sRGB conversion.
  "raw color": ({ color, map, vertexColors, transparent, opacity }, _, format) => {
    const raw = map?.image ? Object.assign(map.clone(), { colorSpace: THREE.NoColorSpace }) : null;
    const material = new THREE.MeshBasicMaterial({ color, map: raw, vertexColors, transparent, opacity });
    if (vertexColors && ["obj", "ply", "stl"].includes(format)) {
      // These formats store sRGB vertex colours, which three.js has made linear.
      material.onBeforeCompile = (shader) => {
        shader.vertexShader = shader.vertexShader.replace("#include <color_vertex>", "$&\nvColor.rgb = pow(vColor.rgb, vec3(1.0 / 2.2));");
      };
    }
    return material;
  },
};

/** A sky that is bright above and dark below, so that metal has something to reflect. */
const environment = (() => {
  const texels = Uint8Array.from({ length: 64 * 32 * 4 }, (_, index) => 40 + 6 * Math.floor(index / (64 * 4)));
  const texture = new THREE.DataTexture(texels, 64, 32);
  return Object.assign(texture, { mapping: THREE.EquirectangularReflectionMapping, needsUpdate: true });
})();

/** @param {THREE.Object3D} root */
function meshesOf(root) {
  /** @type {THREE.Mesh[]} */
  const meshes = [];
  root.traverse((object) => object instanceof THREE.Mesh && meshes.push(object));
  return meshes;
}

/** Runs `action` with the model in a pose. @template T @param {Model} model @param {number | null} clip @param {number} time @param {() => T} action */
function posed(model, clip, time, action) {
  const mixer = new THREE.AnimationMixer(model.scene);
  if (clip !== null) {
    if (!model.animations[clip]) throw new Error(`clip ${clip} is missing`);
    const playing = mixer.clipAction(model.animations[clip]).setLoop(THREE.LoopOnce, 1).play();
    playing.clampWhenFinished = true;
    mixer.setTime(time);
  }
  model.scene.updateMatrixWorld(true);
  const result = action();
  mixer.stopAllAction();
  return result;
}

/** Two cameras that frame the model as it stands. @param {Model} model @returns {Cameras} */
function frame(model) {
  const bounds = new THREE.Box3().setFromObject(model.scene, true);
  const { center, radius } = bounds.getBoundingSphere(new THREE.Sphere());
  const reach = radius > 0 ? radius : 1;
  const camera = new THREE.OrthographicCamera(-reach, reach, reach, -reach, reach / 2, 4 * reach);
  // A crowd is seen from close by, or each of its members would be a pixel or two.
  const members = meshesOf(model.scene).reduce((sum, mesh) => sum + mesh.count, 0);
  camera.zoom = members >= 100 ? 6 : 1;
  camera.updateProjectionMatrix();
  // A floor full of things is seen from above.
  const size = bounds.getSize(new THREE.Vector3());
  const height = 4 * size.y < Math.min(size.x, size.z) ? 5 : 0.8;
  return [1, -1].map((side) => {
    camera.position.set(1, height, 2.6).setLength(2 * side * reach).add(center);
    camera.lookAt(center);
    camera.updateMatrixWorld();
    return { view: camera.matrixWorldInverse.toArray(), projection: camera.projectionMatrix.toArray() };
  });
}

/** The rest pose, and the middle of a few clips. @param {Model} model @returns {Pose[]} */
function choosePoses(model) {
  const clips = [...model.animations.keys()].filter((clip) => model.animations[clip].duration > 2 * FRAME);
  const chosen = clips.filter((_, index) => index % Math.ceil(clips.length / MOST_CLIPS) === 0);
  const skinned = meshesOf(model.scene).some((mesh) => mesh instanceof THREE.SkinnedMesh);
  return [null, ...chosen].map((clip) => {
    // Just short of half way, where a symmetrical clip is often back at rest.
    const time = clip === null ? 0 : FRAME * Math.round((0.4 * model.animations[clip].duration) / FRAME);
    const name = clip === null ? "rest" : `clip ${clip}`;
    return { name, clip, time, skinned, cameras: posed(model, clip, time, () => frame(model)) };
  });
}

/** @param {Model} model @param {string} look @param {Cameras} cameras @param {string} format The source's. */
function drawLook(model, look, cameras, format) {
  const meshes = meshesOf(model.scene);
  const materials = meshes.map((mesh) => mesh.material);
  for (const mesh of meshes) {
    const replace = (/** @type {THREE.Material} */ material) =>
      LOOKS[look](/** @type {THREE.MeshBasicMaterial} */ (material), mesh.geometry, format);
    mesh.material = Array.isArray(mesh.material) ? mesh.material.map(replace) : replace(mesh.material);
  }
  // Layer 1 holds the triangles. Points, lines and lights are left to the lit look.
  const camera = new THREE.OrthographicCamera();
  meshes.forEach((mesh) => mesh.layers.enable(1));
  camera.layers.set(look === "lit" ? 0 : 1);
  camera.matrixAutoUpdate = false;
  const sun = new THREE.DirectionalLight("white", 1.5);
  sun.position.set(1, 2, 3);
  const scene = new THREE.Scene().add(model.scene, sun);
  scene.environment = environment;
  beginPicture(2 * SIDE, SIDE, look !== "raw color");
  cameras.forEach(({ view, projection }, index) => {
    camera.matrix.fromArray(view).invert();
    camera.updateMatrixWorld(true);
    camera.projectionMatrix.fromArray(projection);
    drawTile(scene, camera, index);
  });
  meshes.forEach((mesh, index) => (mesh.material = materials[index]));
  return endPicture();
}

/** What `getObjectByName` finds for each name that the file gives a node. @param {Model} model */
function namedObjects({ scene }) {
  /** @type {Record<string, string>} */
  const kinds = {};
  scene.traverse((object) => {
    if (object.userData.name) kinds[object.name] = scene.getObjectByName(object.name) instanceof THREE.Mesh ? "mesh" : "node";
  });
  return kinds;
}

/** @param {Job} job @param {Recorder} record */
export async function drawModel(job, record) {
  const format = job.source[0].split(".").pop()?.toLowerCase() ?? "";
  const isGltf = format === "gltf" || format === "glb";
  // The other formats may have no normals, and then each program makes its own.
  const restLooks = [isGltf ? "lit" : "color", "raw color", "shape", ...(isGltf || format === "fbx" ? ["normals"] : [])];
  /** @type {Pose[]} */
  let poses = [];

  /** @param {Model} model @param {Drawing} drawing @param {string[]} looks */
  function draw(model, drawing, looks) {
    model.scene.traverse((object) => (object.frustumCulled = false));
    for (const { name, clip, time, cameras } of poses) {
      for (const look of clip === null ? looks : ["shape"]) {
        drawing.pictures[`${name}, ${look}`] = posed(model, clip, time, () => drawLook(model, look, cameras, format));
        if (look === "lit") drawing.facts.drawCalls = renderer.info.render.calls;
      }
    }
    if (isGltf) drawing.facts.names = namedObjects(model);
    drawing.facts.hasTriangles = meshesOf(model.scene).length > 0;
    meshesOf(model.scene).forEach((mesh) => mesh.geometry.dispose());
  }

  await record("source", async (drawing) => {
    const model = await loadModel(job.source[0]);
    drawing.facts.poses = poses = choosePoses(model);
    draw(model, drawing, restLooks);
  });
  // Raw colour is only a reference for raylib, which takes it from a cooked file if three.js misreads the source.
  const cookedLooks = restLooks.filter((look) => look !== "raw color" || !isGltf);
  for (const [platform, url] of Object.entries(job.cooked)) {
    await record(platform, async (drawing) => draw(await loadModel(url), drawing, cookedLooks));
  }
}
