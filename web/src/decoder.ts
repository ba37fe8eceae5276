// Decodes files on the calling thread: in a page, a worker or Node.js.

import { instantiate, type Wasm } from "../generated/decoder.js";
import { compileModule } from "./assets.ts";
import type { Header, Mip } from "./types.ts";

/** Decodes one file at a time. Invalid or missing bytes throw an `Error` that names the cause. */
export class Decoder {
  #state: { wasm: typeof Wasm; file: Wasm.FileDecoder } | undefined;

  private constructor(module: WebAssembly.Module) {
    const wasm = instantiate(module);
    this.#state = { wasm, file: new wasm.FileDecoder() };
  }

  /** @param source The compiled `decoder.wasm` or its URL, if it is not beside this script. */
  static async create(
    source: WebAssembly.Module | string | URL = new URL("./decoder.wasm", import.meta.url),
  ): Promise<Decoder> {
    const isUrl = typeof source === "string" || source instanceof URL;
    return new Decoder(isUrl ? await compileModule(source) : source);
  }

  /** Starts on a file, or on as much of one as has arrived. */
  open(bytes: Uint8Array | ArrayBuffer): void {
    const state = this.#getState();
    state.file.free();
    state.file = new state.wasm.FileDecoder();
    this.append(bytes);
  }

  /** Adds the file's next bytes. */
  append(bytes: Uint8Array | ArrayBuffer): void {
    this.#getState().file.append(ArrayBuffer.isView(bytes) ? bytes : new Uint8Array(bytes));
  }

  /** The file's header, or `undefined` until all of it has arrived. */
  readHeader(): Header | undefined {
    return this.#getState().file.readHeader();
  }

  /**
   * One mip of a texture. Going from coarse to fine repeats no work.
   * @param format A name that `mipwave decode --format` takes, such as `bc7`.
   */
  texture(level = 0, format = "rgba8"): Mip {
    return this.#getState().file.decodeTexture(checkLevel(level), format);
  }

  /** One mip of a heightmap, with NaN for holes. */
  heights(level = 0): Mip<Float32Array<ArrayBuffer>> {
    return this.#getState().file.decodeHeights(checkLevel(level));
  }

  /** Releases the WebAssembly instance and its memory. Decoded mips stay valid. */
  dispose(): void {
    this.#state?.file.free();
    this.#state = undefined;
  }

  #getState(): { wasm: typeof Wasm; file: Wasm.FileDecoder } {
    if (!this.#state) throw new Error("the Decoder is disposed");
    return this.#state;
  }
}

function checkLevel(level: number): number {
  if (Number.isInteger(level) && level >= 0 && level < 32) return level;
  throw new RangeError(`level must be an integer from 0 to 31, not ${level}`);
}
