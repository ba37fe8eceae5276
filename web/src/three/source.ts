// One file's stream and GPU image, shared by a texture and its clones.

import { NoColorSpace, SRGBColorSpace } from "three";

import type { Streamer } from "../streamer.ts";
import type { TextureStream } from "../texture-stream.ts";
import type { Header, TextureOptions } from "../types.ts";
import type { MipwaveTexture, TextureSource } from "./texture.ts";
import type { UploadQueue, UploadTarget } from "./upload-queue.ts";
import { Upload } from "./upload.ts";

/** What all sources of one `Mipwave` share. */
export interface SourceContext {
  readonly streamer: Streamer;
  readonly uploads: UploadQueue;
  readonly openSources: Set<StreamedSource>;
  readonly isDisposed: boolean;
  onUploadSubmitted(): void;
  onChange(): void;
  onError(error: Error): void;
}

export class StreamedSource implements TextureSource, UploadTarget {
  header: Header | undefined;

  readonly #context: SourceContext;
  readonly #url: string;
  readonly #options: TextureOptions;
  readonly #textures = new Set<MipwaveTexture>();
  /** `GLTFLoader` clones textures and drops the originals, so only these keep the stream open. */
  readonly #usedTextures = new Set<MipwaveTexture>();
  #stream: TextureStream | undefined;
  #shown: Upload | undefined;
  #isSrgb = false;

  constructor(context: SourceContext, url: string, options: TextureOptions) {
    this.#context = context;
    this.#url = url;
    this.#options = options;
  }

  get level(): number | undefined {
    return this.#shown?.image.level;
  }

  get shownBytes(): number {
    return this.#shown?.totalBytes ?? 0;
  }

  /** Starts the stream. Resolves when the textures show its first image. */
  async open(): Promise<void> {
    const stream = this.#context.streamer.open(this.#url, this.#options);
    this.#stream = stream;
    this.#context.openSources.add(this);
    stream.onError = (error) => this.#context.onError(error);
    stream.onImage = () => {
      if (!this.header) this.#initializeColorSpace(stream.header?.kind === "color");
      this.header = stream.header;
      // The first image is at most 16x16.
      this.#submitImage(!this.#shown);
    };
    await stream.ready;
  }

  close(): void {
    this.#stream?.dispose();
    this.#stream = undefined;
    this.#context.openSources.delete(this);
    this.#context.uploads.cancel(this);
    this.#replaceShown(undefined);
  }

  /** Uploads the image again after the device has lost it. */
  restore(): void {
    this.#replaceShown(undefined);
    this.#submitImage(false);
  }

  attach(texture: MipwaveTexture): void {
    this.#textures.add(texture);
    this.#updateTexture(texture);
  }

  detach(texture: MipwaveTexture): void {
    this.#usedTextures.delete(texture);
    if (this.#usedTextures.size === 0) this.close();
    this.#textures.delete(texture);
    texture.setGpuTexture(this.#getPlaceholderHandle());
  }

  use(texture: MipwaveTexture): TextureStream | undefined {
    if (this.#context.isDisposed) return undefined;
    if (!this.#usedTextures.has(texture)) {
      this.#usedTextures.add(texture);
      this.attach(texture);
    }
    if (!this.#stream) {
      this.open().catch((error: Error) => {
        if (error.name !== "AbortError") this.#context.onError(error);
      });
    }
    this.#shown?.gpuImage?.setSampler(texture);
    const isSrgb = texture.colorSpace === SRGBColorSpace;
    // Clones that disagree would otherwise upload in every frame.
    if (isSrgb !== this.#isSrgb && this.#usedTextures.values().next().value === texture) {
      this.#isSrgb = isSrgb;
      this.#submitImage(false);
    }
    return this.#stream;
  }

  show(upload: Upload): void {
    this.#replaceShown(upload);
    this.#context.onChange();
  }

  #initializeColorSpace(isColor: boolean): void {
    const isSetByCaller = [...this.#textures].some(({ colorSpace }) => colorSpace !== NoColorSpace);
    if (isColor && !isSetByCaller) {
      for (const texture of this.#textures) texture.colorSpace = SRGBColorSpace;
    }
    this.#isSrgb = [...this.#textures].some(({ colorSpace }) => colorSpace === SRGBColorSpace);
  }

  #submitImage(isUrgent: boolean): void {
    const image = this.#stream?.image;
    if (!image) return;
    this.#context.uploads.submit(this, new Upload(image, this.#isSrgb), isUrgent);
    this.#context.onUploadSubmitted();
  }

  #replaceShown(upload: Upload | undefined): void {
    const previous = this.#shown;
    this.#shown = upload;
    for (const texture of this.#textures) this.#updateTexture(texture);
    for (const texture of this.#usedTextures) upload?.gpuImage?.setSampler(texture);
    previous?.gpuImage?.destroy();
  }

  #updateTexture(texture: MipwaveTexture): void {
    const gpuImage = this.#shown?.gpuImage;
    gpuImage?.setSampler(texture);
    const handle = gpuImage?.handle ?? this.#getPlaceholderHandle();
    texture.setGpuTexture(handle, this.#shown?.image.format.channelCount);
  }

  #getPlaceholderHandle(): object | undefined {
    return this.#context.isDisposed ? undefined : this.#context.uploads.getPlaceholder()?.handle;
  }
}
