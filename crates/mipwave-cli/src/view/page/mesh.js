// One primitive's vertices on the GPU, with the measures that select its mips.

/** @import { Gltf } from "./gltf.js" */
/** @typedef {{ min: number[], max: number[] }} Box */

/** The name and the component count of each of the vertex shader's inputs, by location. */
const ATTRIBUTES = /** @type {const} */ ([
  ["POSITION", 3],
  ["NORMAL", 3],
  ["TEXCOORD_0", 2],
  ["TEXCOORD_1", 2],
]);
const MAX_SAMPLED_TRIANGLES = 1000;

export class Mesh {
  /** @type {Box} */
  box;
  /** The change in UV per unit of length, for each UV set. @type {number[]} */
  uvDensities;
  #gl;
  #vertexArray;
  /** @type {WebGLBuffer[]} */
  #buffers = [];
  #mode;
  #indexCount;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {Gltf} gltf
   * @param {{ attributes: Record<string, number>, indices?: number, mode?: number }} primitive
   */
  constructor(gl, gltf, { attributes, indices, mode = gl.TRIANGLES }) {
    this.#gl = gl;
    this.#mode = mode;
    this.#vertexArray = gl.createVertexArray();
    gl.bindVertexArray(this.#vertexArray);
    const [positions = new Float64Array(), , ...uvSets] = ATTRIBUTES.map(
      ([name, size], location) => {
        if (!(name in attributes)) return undefined;
        const values = gltf.readAccessor(attributes[name]);
        this.#upload(gl.ARRAY_BUFFER, new Float32Array(values));
        gl.enableVertexAttribArray(location);
        gl.vertexAttribPointer(location, size, gl.FLOAT, false, 0, 0);
        return values;
      },
    );
    const corners =
      indices === undefined
        ? Uint32Array.from({ length: positions.length / 3 }, (_, index) => index)
        : new Uint32Array(gltf.readAccessor(indices));
    this.#upload(gl.ELEMENT_ARRAY_BUFFER, corners);
    this.#indexCount = corners.length;
    this.box = computeBox(positions);
    this.uvDensities = uvSets.map((uvs) => (uvs ? measureUvDensity(positions, uvs, corners) : 0));
  }

  draw() {
    this.#gl.bindVertexArray(this.#vertexArray);
    this.#gl.drawElements(this.#mode, this.#indexCount, this.#gl.UNSIGNED_INT, 0);
  }

  dispose() {
    this.#gl.deleteVertexArray(this.#vertexArray);
    for (const buffer of this.#buffers) this.#gl.deleteBuffer(buffer);
  }

  /**
   * @param {number} target
   * @param {ArrayBufferView} data
   */
  #upload(target, data) {
    const buffer = this.#gl.createBuffer();
    this.#buffers.push(buffer);
    this.#gl.bindBuffer(target, buffer);
    this.#gl.bufferData(target, data, this.#gl.STATIC_DRAW);
  }
}

/**
 * @param {ArrayLike<number>} coordinates X, Y and Z of each point.
 * @returns {Box}
 */
export function computeBox(coordinates) {
  const min = [Infinity, Infinity, Infinity];
  const max = [-Infinity, -Infinity, -Infinity];
  for (let index = 0; index < coordinates.length; index++) {
    min[index % 3] = Math.min(min[index % 3], coordinates[index]);
    max[index % 3] = Math.max(max[index % 3], coordinates[index]);
  }
  return { min, max };
}

/**
 * The square root of the area in UV space over the area in the mesh's space.
 * @param {Float64Array} positions
 * @param {Float64Array} uvs
 * @param {Uint32Array} corners
 * @returns {number}
 */
function measureUvDensity(positions, uvs, corners) {
  const step = 3 * Math.ceil(corners.length / 3 / MAX_SAMPLED_TRIANGLES);
  let area = 0;
  let uvArea = 0;
  for (let start = 0; start + 3 <= corners.length; start += step) {
    const triangle = [...corners.subarray(start, start + 3)];
    area += measureArea(
      triangle.map((vertex) => [...positions.subarray(3 * vertex, 3 * vertex + 3)]),
    );
    uvArea += measureArea(triangle.map((vertex) => [uvs[2 * vertex], uvs[2 * vertex + 1], 0]));
  }
  return area > 0 ? Math.sqrt(uvArea / area) : 0;
}

/**
 * @param {number[][]} triangle
 * @returns {number}
 */
function measureArea([origin, ...others]) {
  const [a, b] = others.map((point) => point.map((value, axis) => value - origin[axis]));
  return (
    Math.hypot(a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]) / 2
  );
}
