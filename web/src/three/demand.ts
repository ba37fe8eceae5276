// Requests the mip level that each texture in a camera's view needs.

import {
  type BufferGeometry,
  type Camera,
  Frustum,
  type InstancedMesh,
  type Material,
  Matrix4,
  type Object3D,
  type Scene,
  type ShaderMaterial,
  Sphere,
  Vector3,
} from "three";

import { MipwaveTexture } from "./texture.ts";
import { getUvDensity } from "./uv-density.ts";

/** A mesh, a sprite, or points. Skinned, instanced and batched meshes have their own bounds. */
interface Drawable extends Object3D {
  geometry: BufferGeometry;
  material: Material | Material[];
  boundingSphere?: Sphere | null;
  computeBoundingSphere?(): void;
}

const frustum = new Frustum();
const matrix = new Matrix4();
const sphere = new Sphere();
const cameraPosition = new Vector3();
const point = new Vector3();
const mapNamesByMaterial = new WeakMap<Material, string[]>();

/** Requests the textures that `camera` sees in `root`, in a viewport of `viewportHeight` pixels. */
export function requestView(root: Object3D, camera: Camera, viewportHeight: number): void {
  camera.updateWorldMatrix(true, false);
  cameraPosition.setFromMatrixPosition(camera.matrixWorld);
  matrix.multiplyMatrices(camera.projectionMatrix, camera.matrixWorldInverse);
  frustum.setFromProjectionMatrix(matrix, camera.coordinateSystem, camera.reversedDepth);
  const { 5: verticalScale = 1, 15: homogeneousW } = camera.projectionMatrix.elements;
  const isOrthographic = homogeneousW === 1;
  const texturesByMaterial = new Map<Material, MipwaveTexture[]>();
  const getTextures = (material: Material): MipwaveTexture[] => {
    let textures = texturesByMaterial.get(material);
    if (!textures) texturesByMaterial.set(material, (textures = findTextures(material)));
    return textures;
  };

  root.traverseVisible((object) => {
    if (!isDrawable(object) || !object.layers.test(camera.layers)) return;
    const { material } = object;
    const textures = Array.isArray(material)
      ? material.flatMap(getTextures)
      : getTextures(material);
    if (textures.length === 0) return;
    sphere.copy(getBoundingSphere(object)).applyMatrix4(object.matrixWorld);
    if (object.frustumCulled && !frustum.intersectsSphere(sphere)) return;

    const distance = isOrthographic ? 1 : measureDistance(object);
    const pixelSize = (2 * distance) / (Math.abs(verticalScale) * viewportHeight);
    const localPixelSize = pixelSize / measureScale(object);
    const screenShare = Math.min(1, ((2 * sphere.radius) / pixelSize / viewportHeight) ** 2);
    for (const texture of textures) {
      const uvPerPixel = localPixelSize * getUvDensity(object.geometry, texture.channel);
      texture.requestFootprint(uvPerPixel, screenShare);
    }
  });
  const { background } = root as Scene;
  if (background instanceof MipwaveTexture) background.request(0);
}

function isDrawable(object: Object3D): object is Drawable {
  const { geometry, material } = object as Partial<Drawable>;
  return Boolean(geometry && material);
}

function findTextures(material: Material): MipwaveTexture[] {
  if (!material.visible) return [];
  let mapNames = mapNamesByMaterial.get(material);
  if (!mapNames) {
    mapNames = Object.keys(material).filter((name) => /^(map|matcap)$|Map$/.test(name));
    mapNamesByMaterial.set(material, mapNames);
  }
  const values: unknown[] = mapNames.map((name) => material[name as keyof Material]);
  const { uniforms = {} } = material as Partial<ShaderMaterial>;
  values.push(...Object.values(uniforms).flatMap((uniform) => uniform.value));
  return values.filter((value) => value instanceof MipwaveTexture);
}

/** The bounds in the object's space. The renderer would compute the same ones for culling. */
function getBoundingSphere(object: Drawable): Sphere {
  const owner = object.boundingSphere === undefined ? object.geometry : object;
  if (!owner.boundingSphere) owner.computeBoundingSphere?.();
  return owner.boundingSphere ?? new Sphere();
}

/** The distance from the camera to the geometry's box, or to `sphere` if that has other bounds. */
function measureDistance(object: Drawable): number {
  const sphereDistance = Math.max(0, sphere.distanceToPoint(cameraPosition));
  if (object.boundingSphere !== undefined) return sphereDistance;
  if (!object.geometry.boundingBox) object.geometry.computeBoundingBox();
  const box = object.geometry.boundingBox;
  if (!box) return sphereDistance;
  point.copy(cameraPosition).applyMatrix4(matrix.copy(object.matrixWorld).invert());
  point.clamp(box.min, box.max).applyMatrix4(object.matrixWorld);
  return Math.max(sphereDistance, point.distanceTo(cameraPosition));
}

/** The size in the world of one unit of the object's geometry. */
function measureScale(object: Drawable): number {
  const scale = object.matrixWorld.getMaxScaleOnAxis();
  if ("isInstancedMesh" in object) {
    // The first instance stands for all.
    (object as Object3D as InstancedMesh).getMatrixAt(0, matrix);
    return scale * (matrix.getMaxScaleOnAxis() || 1);
  }
  // Bones can scale a mesh independently of its own matrix.
  const restRadius = "isSkinnedMesh" in object && object.geometry.boundingSphere?.radius;
  return restRadius ? sphere.radius / restRadius : scale;
}
