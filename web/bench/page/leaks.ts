// In the page: loads, sharpens and disposes models, and counts what remains.

import { disposeModel, Stage, THREE } from "../../test/support/stage.ts";

const stage = await Stage.create("WebGLRenderer");
const gl = stage.renderer.getContext();
const liveTextures = new Set<WebGLTexture | null>();
const { createTexture, deleteTexture } = gl;
gl.createTexture = () => {
  const texture = createTexture.call(gl);
  liveTextures.add(texture);
  return texture;
};
gl.deleteTexture = (texture) => {
  liveTextures.delete(texture);
  deleteTexture.call(gl, texture);
};

/** Cycles through `names` for `loadCount` loads, and returns what is then allocated. */
export async function cycleModels(names: string[], loadCount: number) {
  const { mipwave, scene, camera } = stage;
  for (let load = 0; load < loadCount; load++) {
    const model = await stage.addModel(`mipwave/${names[load % names.length]}.glb`);
    const { center, radius } = new THREE.Box3()
      .setFromObject(model)
      .getBoundingSphere(new THREE.Sphere());
    camera.position.copy(center).z += 3 * radius;
    mipwave.update(scene, camera);
    if (!(await mipwave.whenSharp())) throw new Error("a model did not become sharp");
    stage.renderer.render(scene, camera);
    disposeModel(model);
  }
  await mipwave.whenSharp();
  return { ...mipwave.stats, glTextureCount: liveTextures.size };
}
