// One image on the GPU: a .mwt file whose mips follow the camera, or an ordinary PNG or JPEG.

import { fetchChecked } from "./gltf.js";

/**
 * The `ChainDescription` of mips.rs.
 * @typedef {object} Chain
 * @property {number} width
 * @property {number} height
 * @property {number} level
 * @property {number} prefixBytes
 * @property {number} fileBytes
 * @property {number} glFormat
 * @property {boolean} isCompressed
 * @property {number} channelCount
 * @property {number[]} mipBytes
 */

/** The largest width and height of a texture that is out of view. */
const MIP_TAIL_DIMENSION = 16;
const COARSEST_LEVEL = 255;
/** A texture sharpens by this many levels at a time. */
const LEVELS_PER_STEP = 2;

export class Texture {
  /** @type {WebGLTexture | null} */
  handle = null;
  /** The width and height of the finest mip on the GPU. */
  size = [0, 0];
  videoBytes = 0;
  /** The longest prefix of a .mwt file so far, and its whole length. */
  loadedBytes = 0;
  fileBytes = 0;
  /** The smallest change in UV per pixel in the current view. */
  uvPerPixel = Infinity;
  isLoading = false;
  /** @type {string | undefined} */
  error;
  #gl;
  /** @type {string | undefined} */
  #path;
  /** @type {Chain | undefined} */
  #chain;
  #isDisposed = false;

  /**
   * @param {WebGL2RenderingContext} gl
   * @param {string} name
   * @param {string} [path] The percent-encoded path of a .mwt file.
   */
  constructor(gl, name, path) {
    this.#gl = gl;
    this.name = name;
    this.#path = path;
  }

  /**
   * Shows an ordinary image, with all its mips.
   * @param {Uint8Array<ArrayBuffer>} file
   * @param {boolean} isSrgb
   */
  async showImage(file, isSrgb) {
    const gl = this.#gl;
    const bitmap = await createImageBitmap(new Blob([file]), {
      colorSpaceConversion: "none",
      premultiplyAlpha: "none",
    });
    this.#replaceHandle();
    gl.texImage2D(
      gl.TEXTURE_2D,
      0,
      isSrgb ? gl.SRGB8_ALPHA8 : gl.RGBA8,
      gl.RGBA,
      gl.UNSIGNED_BYTE,
      bitmap,
    );
    gl.generateMipmap(gl.TEXTURE_2D);
    this.size = [bitmap.width, bitmap.height];
    this.videoBytes = (bitmap.width * bitmap.height * 4 * 4) / 3;
  }

  /**
   * Starts loading the next step toward the level for `uvPerPixel`, if there is one.
   * @param {string} family The GPU's family of block formats.
   * @param {() => void} onDone
   */
  update(family, onDone) {
    const level = this.#selectNextLevel();
    if (!this.#path || this.isLoading || this.error || level === this.#chain?.level) return;
    this.isLoading = true;
    void this.#loadChain(`mips/${family}/${level}/${this.#path}`)
      .catch((error) => (this.error = error.message))
      .finally(() => (this.isLoading = false))
      .finally(onDone);
  }

  dispose() {
    this.#isDisposed = true;
    this.#gl.deleteTexture(this.handle);
  }

  /** @returns {number} */
  #selectNextLevel() {
    if (!this.#chain) return COARSEST_LEVEL;
    const { width, height, level } = this.#chain;
    const findLevelWithin = (/** @type {number} */ dimension) =>
      Math.max(0, Math.ceil(Math.log2(Math.max(width, height) / dimension)));
    const tailLevel = findLevelWithin(MIP_TAIL_DIMENSION);
    const sampledLevel = Math.floor(Math.log2(this.uvPerPixel * Math.sqrt(width * height)));
    const finestLevel = findLevelWithin(this.#gl.getParameter(this.#gl.MAX_TEXTURE_SIZE));
    return Math.min(tailLevel, Math.max(sampledLevel, finestLevel, level - LEVELS_PER_STEP));
  }

  /** @param {string} url */
  async #loadChain(url) {
    const response = await fetchChecked(url);
    /** @type {Chain} */
    const chain = JSON.parse(response.headers.get("mipwave-about") ?? "");
    const texels = new Uint8Array(await response.arrayBuffer());
    if (this.#isDisposed) return;
    const gl = this.#gl;
    const getSize = (/** @type {number} */ index) =>
      [chain.width, chain.height].map((dimension) =>
        Math.max(1, dimension >> (chain.level + index)),
      );
    this.size = getSize(0);
    this.#replaceHandle();
    gl.texStorage2D(
      gl.TEXTURE_2D,
      chain.mipBytes.length,
      chain.glFormat,
      this.size[0],
      this.size[1],
    );
    gl.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
    const channels = [gl.RED, gl.RG][chain.channelCount - 1] ?? gl.RGBA;
    let offset = 0;
    for (const [index, byteCount] of chain.mipBytes.entries()) {
      const [width, height] = getSize(index);
      const data = texels.subarray(offset, (offset += byteCount));
      if (chain.isCompressed)
        gl.compressedTexSubImage2D(gl.TEXTURE_2D, index, 0, 0, width, height, chain.glFormat, data);
      else
        gl.texSubImage2D(
          gl.TEXTURE_2D,
          index,
          0,
          0,
          width,
          height,
          channels,
          gl.UNSIGNED_BYTE,
          data,
        );
    }
    this.#chain = chain;
    this.videoBytes = texels.length;
    this.loadedBytes = Math.max(this.loadedBytes, chain.prefixBytes);
    this.fileBytes = chain.fileBytes;
  }

  #replaceHandle() {
    this.#gl.deleteTexture(this.handle);
    this.handle = this.#gl.createTexture();
    this.#gl.bindTexture(this.#gl.TEXTURE_2D, this.handle);
  }
}
