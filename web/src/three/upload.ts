// Copies one image to the GPU in small steps.

import type { Image } from "../types.ts";
import { type Device, getRowBytes, type GpuImage } from "./device.ts";

const STEP_BYTES = 128 * 1024;

export class Upload {
  readonly image: Image;
  readonly isSrgb: boolean;
  /** The size of the GPU image. */
  readonly totalBytes: number;
  remainingBytes: number;
  /** The GPU image, from the first step on. */
  gpuImage: GpuImage | undefined;
  #level = 0;
  #y = 0;

  constructor(image: Image, isSrgb: boolean) {
    this.image = image;
    this.isSrgb = isSrgb;
    this.totalBytes = image.mips.reduce((sum, mip) => sum + mip.data.length, 0);
    this.remainingBytes = this.totalBytes;
  }

  /** Writes the next rows, and returns their size. */
  writeNextRows(device: Device): number {
    const { format, mips } = this.image;
    const mip = mips[this.#level];
    if (!mip) return 0;
    const rowBytes = getRowBytes(format, mip.width);
    const rowCount = Math.max(1, Math.floor(STEP_BYTES / rowBytes));
    const y = this.#y;
    const start = (y / format.blockDimension) * rowBytes;
    const data = mip.data.subarray(start, start + rowCount * rowBytes);
    const height = Math.min(rowCount * format.blockDimension, mip.height - y);
    this.gpuImage ??= device.createImage(this.image, this.isSrgb);
    this.gpuImage.writeRows({ level: this.#level, width: mip.width, y, height, data });

    this.#y = (y + height) % mip.height;
    if (this.#y === 0) this.#level++;
    this.remainingBytes -= data.length;
    return data.length;
  }

  writeAllRows(device: Device): void {
    while (this.remainingBytes > 0) this.writeNextRows(device);
  }
}
