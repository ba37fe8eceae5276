// Spreads uploads over frames, and accounts for video memory.

import type { Image } from "../types.ts";
import type { Device, GpuImage } from "./device.ts";
import { Upload } from "./upload.ts";

/** Stays within what browsers buffer for their GPU process without blocking the page. */
const MAX_BYTES_PER_PASS = 4 * 2 ** 20;

const GRAY: Image = {
  level: 0,
  format: {
    name: "rgba8",
    channelCount: 4,
    blockDimension: 1,
    blockBytes: 4,
    linear: { webgl: 0x8058, webgpu: "rgba8unorm" },
    srgb: { webgl: 0x8c43, webgpu: "rgba8unorm-srgb" },
  },
  mips: [{ width: 1, height: 1, data: new Uint8Array([128, 128, 128, 255]) }],
};

/** A texture that receives complete uploads. */
export interface UploadTarget {
  /** The size of the image that it shows. */
  readonly shownBytes: number;
  show(upload: Upload): void;
}

export class UploadQueue {
  readonly #device: Device;
  readonly #uploads = new Map<UploadTarget, Upload>();
  #placeholder: Upload | undefined;

  constructor(device: Device) {
    this.#device = device;
  }

  get isEmpty(): boolean {
    return this.#uploads.size === 0;
  }

  /** The video memory of the images that are being written. */
  get allocatedBytes(): number {
    const allocated = this.#uploads.values().filter((upload) => upload.gpuImage);
    return allocated.reduce((sum, upload) => sum + upload.totalBytes, 0);
  }

  /** One gray texel, for textures that have no image. */
  getPlaceholder(): GpuImage | undefined {
    if (!this.#placeholder && !this.#device.isLost) {
      this.#placeholder = new Upload(GRAY, false);
      this.#placeholder.writeAllRows(this.#device);
    }
    return this.#placeholder?.gpuImage;
  }

  /** Replaces any upload for `target`. If `isUrgent`, it completes at once. */
  submit(target: UploadTarget, upload: Upload, isUrgent: boolean): void {
    this.cancel(target);
    if (isUrgent && !this.#device.isLost) {
      upload.writeAllRows(this.#device);
      target.show(upload);
    } else {
      this.#uploads.set(target, upload);
    }
  }

  cancel(target: UploadTarget): void {
    this.#uploads.get(target)?.gpuImage?.destroy();
    this.#uploads.delete(target);
  }

  /** Takes one step, and more until `deadline`, a time of `performance.now()`. */
  writeUntil(deadline: number): void {
    if (this.isEmpty || this.#device.isLost) return;
    let writtenBytes = 0;
    for (const [target, upload] of [...this.#uploads].toSorted(compareUrgency)) {
      // A callback of an earlier `show` may have canceled it.
      if (this.#uploads.get(target) !== upload) continue;
      while (upload.remainingBytes > 0) {
        const isOverBudget = writtenBytes >= MAX_BYTES_PER_PASS || performance.now() >= deadline;
        if (writtenBytes > 0 && isOverBudget) return;
        writtenBytes += upload.writeNextRows(this.#device);
      }
      this.#uploads.delete(target);
      target.show(upload);
    }
  }

  /** Cancels all uploads, and frees the placeholder. */
  clear(): void {
    for (const target of this.#uploads.keys()) this.cancel(target);
    this.#placeholder?.gpuImage?.destroy();
    this.#placeholder = undefined;
  }
}

/** Evictions come first, as they free the memory that other images need. Then short uploads do. */
function compareUrgency(...entries: [UploadTarget, Upload][]): number {
  const [first = 0, second = 0] = entries.map(([target, upload]) =>
    upload.totalBytes < target.shownBytes ? -1 / upload.remainingBytes : upload.remainingBytes,
  );
  return first - second;
}
