// What uploading needs of a graphics API.
//
// three.js uploads a texture whole, within one frame. So mipwave creates the GPU textures itself,
// fills them over several frames, and lends them to three.js through `ExternalTexture`.

import type { Texture } from "three";

import type { Capabilities, Format, Image, Mip } from "../types.ts";

/** Whole rows of blocks in one mip. */
export interface Rows {
  /** The level in the GPU texture. */
  readonly level: number;
  readonly width: number;
  /** The first row and the number of rows, in texels. */
  readonly y: number;
  readonly height: number;
  readonly data: Mip["data"];
}

export interface GpuImage {
  /** The `WebGLTexture` or `GPUTexture`. */
  readonly handle: object;
  writeRows(rows: Rows): void;
  /** Applies the wrapping and filtering of `texture`, if the API keeps them with the image. */
  setSampler(texture: Texture): void;
  destroy(): void;
}

export interface Device {
  readonly capabilities: Capabilities;
  readonly isLost: boolean;
  /** Allocates a texture for `image`, without uploading it. */
  createImage(image: Image, isSrgb: boolean): GpuImage;
  /** Calls `listener` when the device works again after losing all its images. */
  onRestored(listener: () => void, signal: AbortSignal): void;
}

/** The size of a row of blocks. */
export function getRowBytes(format: Format, width: number): number {
  return Math.ceil(width / format.blockDimension) * format.blockBytes;
}

export function getTopMip(image: Image): Mip {
  const [mip] = image.mips;
  if (!mip) throw new Error("the image has no mips");
  return mip;
}
