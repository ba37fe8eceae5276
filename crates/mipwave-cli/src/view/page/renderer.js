// Draws a model with WebGL 2, and records the footprint of each texture in view.

import { FOCAL_LENGTH } from "./orbit.js";
import { FRAGMENT_SHADER, VERTEX_SHADER } from "./shaders.js";

/** @import { Draw, Model, Slot } from "./model.js" */
/** @import { OrbitCamera } from "./orbit.js" */

/** The extensions of each family of block formats, in order of preference. */
const FAMILIES = {
  bc: ["EXT_texture_compression_bptc", "EXT_texture_compression_rgtc"],
  astc: ["WEBGL_compressed_texture_astc"],
};

export class Renderer {
  #program;

  /** @param {HTMLCanvasElement} canvas */
  constructor(canvas) {
    const gl = canvas.getContext("webgl2");
    if (!gl) throw new Error("this browser has no WebGL 2");
    this.gl = gl;
    const families = Object.entries(FAMILIES).filter(([, names]) =>
      names.every((name) => gl.getExtension(name)),
    );
    this.family = families[0]?.[0] ?? "none";
    this.#program = createProgram(gl);
    gl.useProgram(this.#program);
    gl.uniform1iv(this.#locate("maps"), [0, 1, 2, 3, 4]);
    gl.enable(gl.DEPTH_TEST);
    gl.enable(gl.BLEND);
    gl.blendFunc(gl.ONE, gl.ONE_MINUS_SRC_ALPHA);
  }

  /**
   * @param {Model | undefined} model
   * @param {OrbitCamera} camera
   */
  render(model, { matrix, viewProjection }) {
    const { gl } = this;
    gl.viewport(0, 0, gl.drawingBufferWidth, gl.drawingBufferHeight);
    gl.depthMask(true);
    gl.clear(gl.COLOR_BUFFER_BIT | gl.DEPTH_BUFFER_BIT);
    gl.uniformMatrix4fv(this.#locate("viewProjection"), false, viewProjection.toFloat32Array());
    gl.uniformMatrix4fv(this.#locate("cameraMatrix"), false, matrix.toFloat32Array());
    for (const texture of model?.textures.values() ?? []) texture.uvPerPixel = Infinity;
    for (const draw of model?.draws ?? []) {
      if (isCulled(draw, viewProjection)) continue;
      recordFootprints(draw, [matrix.m41, matrix.m42, matrix.m43], gl.drawingBufferHeight);
      this.#applyMaterial(draw);
      draw.mesh.draw();
    }
  }

  /** @param {Draw} draw */
  #applyMaterial({ matrix, material, slots }) {
    const { gl } = this;
    const {
      baseColorFactor = [1, 1, 1, 1],
      metallicFactor = 1,
      roughnessFactor = 1,
    } = material.pbrMetallicRoughness ?? {};
    const isBlended = material.alphaMode === "BLEND";
    const alphaCutoff = material.alphaMode === "MASK" ? (material.alphaCutoff ?? 0.5) : 0;
    const normalScale = material.normalTexture?.scale ?? 1;
    for (const [name, value] of Object.entries({
      metallicFactor,
      roughnessFactor,
      normalScale,
      alphaCutoff,
      isBlended,
    })) {
      gl.uniform1f(this.#locate(name), Number(value));
    }
    gl.uniform4fv(this.#locate("baseColorFactor"), baseColorFactor);
    gl.uniform3fv(this.#locate("emissiveFactor"), material.emissiveFactor ?? [0, 0, 0]);
    gl.uniformMatrix4fv(this.#locate("modelMatrix"), false, matrix.toFloat32Array());
    gl.uniform1iv(
      this.#locate("uvSets"),
      slots.map((slot) => (slot?.texture.handle ? slot.uvSet : -1)),
    );
    const uvMatrices = slots.flatMap((slot) => [
      ...(slot?.uvMatrix ?? new DOMMatrix()).toFloat32Array(),
    ]);
    gl.uniformMatrix4fv(this.#locate("uvMatrices"), false, uvMatrices);
    for (const [unit, slot] of slots.entries()) this.#bindSlot(unit, slot);
    gl.depthMask(!isBlended);
    gl.frontFace(computeDeterminant(matrix) < 0 ? gl.CW : gl.CCW);
    if (material.doubleSided) gl.disable(gl.CULL_FACE);
    else gl.enable(gl.CULL_FACE);
  }

  /**
   * @param {number} unit
   * @param {Slot | undefined} slot
   */
  #bindSlot(unit, slot) {
    if (!slot?.texture.handle) return;
    const { gl } = this;
    const {
      wrapS = gl.REPEAT,
      wrapT = gl.REPEAT,
      magFilter = gl.LINEAR,
      minFilter = gl.LINEAR_MIPMAP_LINEAR,
    } = slot.sampler;
    gl.activeTexture(gl.TEXTURE0 + unit);
    gl.bindTexture(gl.TEXTURE_2D, slot.texture.handle);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, wrapS);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, wrapT);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, magFilter);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, minFilter);
  }

  /**
   * @param {string} name
   * @returns {WebGLUniformLocation | null}
   */
  #locate(name) {
    return this.gl.getUniformLocation(this.#program, name);
  }
}

/**
 * @param {WebGL2RenderingContext} gl
 * @returns {WebGLProgram}
 */
function createProgram(gl) {
  const program = gl.createProgram();
  for (const [type, source] of new Map([
    [Number(gl.VERTEX_SHADER), VERTEX_SHADER],
    [gl.FRAGMENT_SHADER, FRAGMENT_SHADER],
  ])) {
    const shader = /** @type {WebGLShader} */ (gl.createShader(type));
    gl.shaderSource(shader, source);
    gl.compileShader(shader);
    gl.attachShader(program, shader);
  }
  gl.linkProgram(program);
  if (gl.getProgramParameter(program, gl.LINK_STATUS)) return program;
  throw new Error(`cannot link the shaders: ${gl.getProgramInfoLog(program)}`);
}

/**
 * Whether all corners of the draw's box are beyond one side of the view.
 * @param {Draw} draw
 * @param {DOMMatrix} viewProjection
 * @returns {boolean}
 */
function isCulled({ corners }, viewProjection) {
  const distances = corners
    .map((corner) => viewProjection.transformPoint(corner))
    .map(({ x, y, w }) => [w + x, w - x, w + y, w - y]);
  return [0, 1, 2, 3].some((side) => distances.every((distance) => distance[side] < 0));
}

/**
 * @param {Draw} draw
 * @param {number[]} eye The camera's position.
 * @param {number} viewportHeight
 */
function recordFootprints({ box, matrix, mesh, slots }, eye, viewportHeight) {
  const distance = Math.hypot(
    ...eye.map((value, axis) => Math.max(box.min[axis] - value, value - box.max[axis], 0)),
  );
  const scale = Math.cbrt(Math.abs(computeDeterminant(matrix))) || 1;
  const pixelSize = (2 * distance) / (FOCAL_LENGTH * viewportHeight * scale);
  for (const { texture, uvSet, uvMatrix } of slots.filter((slot) => slot !== undefined)) {
    const density = mesh.uvDensities[uvSet] * Math.sqrt(Math.abs(computeDeterminant(uvMatrix)));
    texture.uvPerPixel = Math.min(texture.uvPerPixel, pixelSize * density);
  }
}

/**
 * The determinant of an affine transform.
 * @param {DOMMatrix} matrix
 * @returns {number}
 */
function computeDeterminant({ m11, m12, m13, m21, m22, m23, m31, m32, m33 }) {
  return (
    m11 * (m22 * m33 - m23 * m32) - m12 * (m21 * m33 - m23 * m31) + m13 * (m21 * m32 - m22 * m31)
  );
}
