// Reads a .glb or .gltf file, its buffers and its accessors.

const GLB_MAGIC = 0x46546c67;
const FILES_URL = new URL("files/", location.href).href;
const COMPRESSED_MESH_EXTENSIONS = /draco|meshopt/;

/** @type {Record<string, number>} */
const COMPONENT_COUNTS = { SCALAR: 1, VEC2: 2, VEC3: 3, VEC4: 4 };
/**
 * The size, the `DataView` method and the value that normalizes to 1, by `componentType`.
 * @type {Record<number, [number, "getInt8" | "getUint8" | "getInt16" | "getUint16" | "getUint32" | "getFloat32", number]>}
 */
const COMPONENT_TYPES = {
  5120: [1, "getInt8", 127],
  5121: [1, "getUint8", 255],
  5122: [2, "getInt16", 32767],
  5123: [2, "getUint16", 65535],
  5125: [4, "getUint32", 1],
  5126: [4, "getFloat32", 1],
};

/**
 * Fetches from the command's server, whose errors are plain text.
 * @param {string} url
 * @returns {Promise<Response>}
 */
export async function fetchChecked(url) {
  const response = await fetch(url);
  if (!response.ok) throw new Error(await response.text());
  return response;
}

export class Gltf {
  /** @type {any} */
  json;
  /** The size of all files read so far. */
  loadedBytes = 0;
  /** @type {Uint8Array<ArrayBuffer>[]} */
  #buffers = [];
  #url = FILES_URL;

  /**
   * @param {string} path Percent-encoded, and relative to the served directory.
   * @returns {Promise<Gltf>}
   */
  static async load(path) {
    const gltf = new Gltf();
    const file = await gltf.readUri(path);
    gltf.#url += path;
    const view = new DataView(file.buffer);
    const isGlb = file.length >= 20 && view.getUint32(0, true) === GLB_MAGIC;
    const [start, end] = isGlb ? [20, 20 + view.getUint32(12, true)] : [0, file.length];
    gltf.json = JSON.parse(new TextDecoder().decode(file.subarray(start, end)));
    /** @type {{ buffers?: { uri?: string }[], extensionsRequired?: string[] }} */
    const { buffers = [], extensionsRequired = [] } = gltf.json;
    const extension = extensionsRequired.find((name) => COMPRESSED_MESH_EXTENSIONS.test(name));
    if (extension)
      throw new Error(`this viewer cannot decode ${extension}; mipwave/three can show it`);
    gltf.#buffers = await Promise.all(
      buffers.map(({ uri }) => (uri === undefined ? file.subarray(end + 8) : gltf.readUri(uri))),
    );
    return gltf;
  }

  /**
   * @param {string} uri Relative to the model.
   * @returns {string} The percent-encoded path under the served directory.
   */
  resolveUri(uri) {
    const { href } = new URL(uri, this.#url);
    if (href.startsWith(FILES_URL)) return href.slice(FILES_URL.length);
    throw new Error(`${uri} is outside the served directory; pass one that contains it`);
  }

  /**
   * @param {string} uri
   * @returns {Promise<Uint8Array<ArrayBuffer>>}
   */
  async readUri(uri) {
    if (uri.startsWith("data:")) {
      return Uint8Array.from(atob(uri.slice(uri.indexOf(",") + 1)), (letter) =>
        letter.charCodeAt(0),
      );
    }
    const response = await fetchChecked(FILES_URL + this.resolveUri(uri));
    const bytes = new Uint8Array(await response.arrayBuffer());
    this.loadedBytes += bytes.length;
    return bytes;
  }

  /**
   * @param {number} index
   * @returns {Uint8Array<ArrayBuffer>}
   */
  getBufferView(index) {
    const { buffer, byteOffset = 0, byteLength } = this.json.bufferViews[index];
    return this.#buffers[buffer].subarray(byteOffset, byteOffset + byteLength);
  }

  /**
   * An accessor's values, without its sparse substitutions.
   * @param {number} index
   * @returns {Float64Array}
   */
  readAccessor(index) {
    const {
      bufferView,
      byteOffset = 0,
      componentType,
      count,
      type,
      normalized,
    } = this.json.accessors[index];
    const [size, method, maxValue] = COMPONENT_TYPES[componentType];
    const componentCount = COMPONENT_COUNTS[type];
    const values = new Float64Array(count * componentCount);
    if (bufferView === undefined) return values;
    const bytes = this.getBufferView(bufferView);
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    const { byteStride = size * componentCount } = this.json.bufferViews[bufferView];
    return values.map((_, position) => {
      const offset =
        Math.floor(position / componentCount) * byteStride + (position % componentCount) * size;
      return view[method](byteOffset + offset, true) / (normalized ? maxValue : 1);
    });
  }
}
