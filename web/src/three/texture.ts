// The texture that materials refer to.

import { ExternalTexture, RGBAFormat, RGFormat } from "three";

import type { TextureStream } from "../texture-stream.ts";
import type { Header } from "../types.ts";

/** The streamed file that a texture and its clones show. */
export interface TextureSource {
  readonly header: Header | undefined;
  /** The finest mip level on the GPU. */
  readonly level: number | undefined;
  attach(texture: MipwaveTexture): void;
  detach(texture: MipwaveTexture): void;
  /** Records that `texture` is in use, and returns the stream that takes its requests. */
  use(texture: MipwaveTexture): TextureStream | undefined;
}

/** A texture whose mips follow the camera. Clones share its download and its video memory. */
export class MipwaveTexture extends ExternalTexture {
  readonly isMipwaveTexture = true;
  #source: TextureSource | undefined;

  /** @internal */
  constructor(source?: TextureSource) {
    super();
    this.flipY = false;
    this.generateMipmaps = false;
    this.#source = source;
    source?.attach(this);
  }

  /** The file's header, once it has loaded. */
  get header(): Header | undefined {
    return this.#source?.header;
  }

  /** The finest mip level on the GPU, once there is one. */
  get level(): number | undefined {
    return this.#source?.level;
  }

  /**
   * Requests a mip level for the next `Mipwave.update`, for a use that it cannot find in the scene.
   * @param priority The texture's share of the screen.
   */
  request(level: number, priority = 1): void {
    this.#source?.use(this)?.request(level, priority);
  }

  /** Like `request`, for a surface whose UV, before `repeat`, changes by `uvPerPixel` a pixel. */
  requestFootprint(uvPerPixel: number, priority = 1): void {
    const repeatScale = Math.sqrt(Math.abs(this.repeat.x * this.repeat.y));
    this.#source?.use(this)?.requestFootprint(uvPerPixel * repeatScale, priority);
  }

  override copy(other: MipwaveTexture): this {
    if (other.#source !== this.#source) this.#source?.detach(this);
    super.copy(other);
    this.#source = other.#source;
    this.#source?.attach(this);
    return this;
  }

  /** Frees the download and all memory, unless a clone is in use. Using it again reloads it. */
  override dispose(): void {
    this.#source?.detach(this);
    super.dispose();
  }

  /** @internal */
  setGpuTexture(handle: object | undefined, channelCount?: number): void {
    if (this.sourceTexture === (handle ?? null)) return;
    // `WebGPURenderer` takes a new `sourceTexture` only after it has released the old one.
    super.dispose();
    this.sourceTexture = handle ?? null;
    // three.js reconstructs the Z of a normal map in this format.
    if (channelCount) this.format = channelCount === 2 ? RGFormat : RGBAFormat;
    this.needsUpdate = true;
  }
}
