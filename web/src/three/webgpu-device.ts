// Uploads through WebGPU.

import type { Capabilities, Image } from "../types.ts";
import { type Device, getRowBytes, getTopMip, type GpuImage } from "./device.ts";

/** `GPUTextureUsage`'s `COPY_SRC | COPY_DST | TEXTURE_BINDING`. */
const USAGE = 0x01 | 0x02 | 0x04;

export class WebGPUDevice implements Device {
  readonly capabilities: Capabilities;
  /** Calls on a lost device do nothing, and `WebGPURenderer` does not replace one. */
  readonly isLost = false;
  readonly #device: GPUDevice;

  constructor(device: GPUDevice) {
    this.#device = device;
    this.capabilities = {
      bc: device.features.has("texture-compression-bc"),
      astc: device.features.has("texture-compression-astc"),
      etc2: device.features.has("texture-compression-etc2"),
      maxDimension: device.limits.maxTextureDimension2D,
    };
  }

  onRestored(): void {}

  createImage(image: Image, isSrgb: boolean): GpuImage {
    const { format } = image;
    const top = getTopMip(image);
    const texture = this.#device.createTexture({
      label: "mipwave",
      size: [top.width, top.height],
      mipLevelCount: image.mips.length,
      format: (isSrgb ? format.srgb : format.linear).webgpu as GPUTextureFormat,
      usage: USAGE,
    });
    const roundUpToBlocks = (texelCount: number): number =>
      Math.ceil(texelCount / format.blockDimension) * format.blockDimension;
    return {
      handle: texture,
      writeRows: ({ level, y, width, height, data }) => {
        this.#device.queue.writeTexture(
          { texture, mipLevel: level, origin: [0, y] },
          data,
          { bytesPerRow: getRowBytes(format, width) },
          [roundUpToBlocks(width), roundUpToBlocks(height)],
        );
      },
      setSampler: () => {},
      destroy: () => texture.destroy(),
    };
  }
}
