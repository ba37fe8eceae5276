// Turns a glTF scene into a flat list of draws, in its rest pose.

import { computeBox, Mesh } from "./mesh.js";
import { Texture } from "./texture.js";

/** @import { Gltf } from "./gltf.js" */
/** @import { Box } from "./mesh.js" */

/**
 * A material's use of a texture.
 * @typedef {{ texture: Texture, sampler: Record<string, number>, uvSet: number, uvMatrix: DOMMatrix }} Slot
 */
/**
 * `slots` are the base color, metalness and roughness, normal, occlusion and emission.
 * @typedef {{ mesh: Mesh, matrix: DOMMatrix, corners: DOMPoint[], box: Box, material: any, slots: (Slot | undefined)[] }} Draw
 */

export class Model {
  /** Opaque draws come first. @type {Draw[]} */
  draws = [];
  /** By image index. @type {Map<number, Texture>} */
  textures = new Map();
  /** @type {Box} */
  box;
  /** Resolves when the ordinary images have loaded. @type {Promise<unknown>} */
  ready;
  /** By primitive. @type {Map<object, Mesh>} */
  #meshes = new Map();
  /** @type {Promise<unknown>[]} */
  #imageLoads = [];
  #gl;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Gltf} gltf
   */
  constructor(gl, gltf) {
    this.#gl = gl;
    this.gltf = gltf;
    const { scenes = [], scene = 0 } = gltf.json;
    for (const node of scenes[scene]?.nodes ?? []) this.#addNode(node, new DOMMatrix());
    if (this.draws.length === 0) throw new Error("the scene has no meshes");
    const isBlended = (/** @type {Draw} */ draw) => Number(draw.material.alphaMode === "BLEND");
    this.draws.sort((left, right) => isBlended(left) - isBlended(right));
    this.box = computeBox(this.draws.flatMap(({ box }) => [...box.min, ...box.max]));
    this.ready = Promise.all(this.#imageLoads);
  }

  dispose() {
    for (const resource of [...this.#meshes.values(), ...this.textures.values()])
      resource.dispose();
  }

  /**
   * @param {number} index
   * @param {DOMMatrix} parentMatrix
   */
  #addNode(index, parentMatrix) {
    const { nodes, meshes, materials } = this.gltf.json;
    const node = nodes[index];
    const matrix = parentMatrix.multiply(computeLocalMatrix(node));
    for (const primitive of meshes?.[node.mesh]?.primitives ?? []) {
      const mesh = this.#meshes.get(primitive) ?? new Mesh(this.#gl, this.gltf, primitive);
      this.#meshes.set(primitive, mesh);
      const material = materials?.[primitive.material] ?? {};
      const { baseColorTexture, metallicRoughnessTexture } = material.pbrMetallicRoughness ?? {};
      const slots = [
        this.#createSlot(baseColorTexture, true),
        this.#createSlot(metallicRoughnessTexture, false),
        this.#createSlot(material.normalTexture, false),
        this.#createSlot(material.occlusionTexture, false),
        this.#createSlot(material.emissiveTexture, true),
      ];
      const corners = Array.from({ length: 8 }, (_, corner) => {
        const [x, y, z] = [0, 1, 2].map(
          (axis) => ((corner >> axis) & 1 ? mesh.box.max : mesh.box.min)[axis],
        );
        return matrix.transformPoint({ x, y, z });
      });
      const box = computeBox(corners.flatMap(({ x, y, z }) => [x, y, z]));
      this.draws.push({ mesh, matrix, corners, box, material, slots });
    }
    for (const child of node.children ?? []) this.#addNode(child, matrix);
  }

  /**
   * @param {any} reference A material's `textureInfo`.
   * @param {boolean} isSrgb
   * @returns {Slot | undefined}
   */
  #createSlot(reference, isSrgb) {
    if (!reference) return undefined;
    const { source, sampler, extensions } = this.gltf.json.textures[reference.index];
    const streamedImage = extensions?.MIPWAVE_texture?.source;
    const imageIndex = streamedImage ?? source;
    if (imageIndex === undefined) return undefined;
    const texture =
      this.textures.get(imageIndex) ??
      this.#createTexture(imageIndex, streamedImage !== undefined, isSrgb);
    this.textures.set(imageIndex, texture);
    const {
      offset = [0, 0],
      rotation = 0,
      scale = [1, 1],
      texCoord,
    } = reference.extensions?.KHR_texture_transform ?? {};
    const uvMatrix = new DOMMatrix()
      .translate(...offset)
      .rotate((-rotation * 180) / Math.PI)
      .scale(...scale);
    const uvSet = Math.min(texCoord ?? reference.texCoord ?? 0, 1);
    return { texture, sampler: this.gltf.json.samplers?.[sampler] ?? {}, uvSet, uvMatrix };
  }

  /**
   * @param {number} imageIndex
   * @param {boolean} isStreamed
   * @param {boolean} isSrgb
   * @returns {Texture}
   */
  #createTexture(imageIndex, isStreamed, isSrgb) {
    const { uri, bufferView } = this.gltf.json.images[imageIndex];
    const name = uri && !uri.startsWith("data:") ? uri : `image ${imageIndex}`;
    if (isStreamed) return new Texture(this.#gl, name, this.gltf.resolveUri(uri));
    const texture = new Texture(this.#gl, name);
    const file = uri
      ? this.gltf.readUri(uri)
      : Promise.resolve(this.gltf.getBufferView(bufferView));
    const load = file.then((bytes) => texture.showImage(bytes, isSrgb));
    this.#imageLoads.push(load.catch((error) => (texture.error = `${name}: ${error.message}`)));
    return texture;
  }
}

/**
 * @param {{ matrix?: number[], translation?: number[], rotation?: number[], scale?: number[] }} node
 * @returns {DOMMatrix}
 */
function computeLocalMatrix({
  matrix,
  translation = [0, 0, 0],
  rotation = [0, 0, 0, 1],
  scale = [1, 1, 1],
}) {
  if (matrix) return new DOMMatrix(matrix);
  const [x, y, z, w] = rotation;
  const degrees = (2 * Math.atan2(Math.hypot(x, y, z), w) * 180) / Math.PI;
  return new DOMMatrix()
    .translate(...translation)
    .rotateAxisAngle(x, y, z, degrees)
    .scale(...scale);
}
