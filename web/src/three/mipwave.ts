// Connects the streamer to a three.js renderer.

import { type Camera, type Object3D, Vector2 } from "three";
import type { GLTFLoaderPlugin, GLTFParser } from "three/addons/loaders/GLTFLoader.js";

import { Streamer, type StreamerOptions, type StreamerStats } from "../streamer.ts";
import type { TextureOptions } from "../types.ts";
import { requestView } from "./demand.ts";
import { GltfPlugin } from "./gltf-plugin.ts";
import { createDevice, type Renderer } from "./renderer.ts";
import { type SourceContext, StreamedSource } from "./source.ts";
import { MipwaveTexture } from "./texture.ts";
import { UploadQueue } from "./upload-queue.ts";

/** After this long without an update, a timer uploads, for pages that render on demand. */
const UPDATE_TIMEOUT_MS = 100;
const TIMER_INTERVAL_MS = 8;

export interface MipwaveOptions extends StreamerOptions {
  /** The time of one `update` after which it starts no further upload. The default is 1 ms. */
  updateMilliseconds?: number;
}

export interface MipwaveStats extends StreamerStats {
  /** The size of all GPU images, tightly packed. */
  videoMemoryBytes: number;
}

/** Streams the textures of one renderer. Call `update` once a frame. */
export class Mipwave {
  /** Called when a texture changes, so that a page that renders on demand can do so. */
  onChange: (() => void) | undefined;
  /** Called when a texture stays at its last valid mip, or a model's fallback replaces it. */
  onError: (error: Error) => void = (error) => console.error(error);
  /** The argument for `GLTFLoader.register`. */
  readonly gltfPlugin = (parser: GLTFParser): GLTFLoaderPlugin => new GltfPlugin(this, parser);

  readonly #renderer: Renderer;
  readonly #context: SourceContext;
  readonly #updateMilliseconds: number;
  readonly #lifetime = new AbortController();
  readonly #viewportSize = new Vector2();
  #lastUpdateTime: number | undefined;
  #uploadTimer: ReturnType<typeof setTimeout> | undefined;
  /** Called after each pass over the uploads. */
  #progressWaiters: (() => void)[] = [];

  /** @param renderer A `WebGLRenderer`, or a `WebGPURenderer` after `await renderer.init()`. */
  constructor(renderer: Renderer, options: MipwaveOptions = {}) {
    const device = createDevice(renderer);
    const capabilities = { ...device.capabilities, ...options.capabilities };
    const { signal } = this.#lifetime;
    this.#renderer = renderer;
    this.#updateMilliseconds = options.updateMilliseconds ?? 1;
    this.#context = {
      streamer: new Streamer({ ...options, capabilities }),
      uploads: new UploadQueue(device),
      openSources: new Set(),
      get isDisposed() {
        return signal.aborted;
      },
      onUploadSubmitted: () => this.#startUploadTimer(),
      onChange: () => this.onChange?.(),
      onError: (error) => this.onError(error),
    };
    device.onRestored(() => {
      this.#context.uploads.clear();
      for (const source of this.#context.openSources) source.restore();
    }, signal);
  }

  /** The limit of all images and of the decoder's state together. */
  get memoryBytes(): number {
    return this.#context.streamer.memoryBytes;
  }

  set memoryBytes(bytes: number) {
    this.#context.streamer.memoryBytes = bytes;
  }

  get stats(): MipwaveStats {
    const { streamer, uploads, openSources } = this.#context;
    const shownBytes = openSources.values().reduce((sum, source) => sum + source.shownBytes, 0);
    return { ...streamer.stats, videoMemoryBytes: shownBytes + uploads.allocatedBytes };
  }

  /** Requests the mips that `camera` needs, and uploads some of those that have arrived. */
  update(scene: Object3D, camera: Camera): void {
    if (this.#context.isDisposed) return;
    const startTime = performance.now();
    this.#lastUpdateTime = startTime;
    this.requestView(scene, camera);
    this.#context.streamer.update();
    this.#upload(startTime);
  }

  /** Adds the needs of another camera or scene to the next `update`. */
  requestView(scene: Object3D, camera: Camera, viewportHeight?: number): void {
    const height = viewportHeight ?? this.#renderer.getDrawingBufferSize(this.#viewportSize).y;
    requestView(scene, camera, height);
  }

  /**
   * Resolves once the view has all the mips that it will get, so that the next frame is final:
   * with `true` if it is sharp, and with `false` if the budget, the GPU or an error prevents that.
   */
  async whenSharp(): Promise<boolean> {
    const { streamer, uploads } = this.#context;
    // The scene may have changed since the last update, so wait for the next one or its timeout.
    await this.#waitForProgress();
    for (;;) {
      const isSharp = await streamer.whenSharp();
      if (this.#context.isDisposed) return false;
      if (uploads.isEmpty && streamer.isSettled) return isSharp;
      await this.#waitForProgress();
    }
  }

  /** Loads the textures that have failed again. It runs by itself when the browser comes online. */
  retry(): void {
    this.#context.streamer.retry();
  }

  /** Ends all downloads and workers, and frees the memory of all textures. */
  dispose(): void {
    const { streamer, uploads, openSources } = this.#context;
    this.#lifetime.abort();
    clearTimeout(this.#uploadTimer);
    for (const source of openSources) source.close();
    uploads.clear();
    streamer.dispose();
    this.#notifyProgressWaiters();
  }

  /** @internal */
  openTexture(
    url: string,
    options: TextureOptions,
  ): { texture: MipwaveTexture; ready: Promise<void> } {
    const source = new StreamedSource(this.#context, url, options);
    return { texture: new MipwaveTexture(source), ready: source.open() };
  }

  #upload(startTime: number): void {
    this.#context.uploads.writeUntil(startTime + this.#updateMilliseconds);
    this.#notifyProgressWaiters();
    if (!this.#context.uploads.isEmpty) this.#startUploadTimer();
  }

  #waitForProgress(): Promise<void> {
    if (this.#context.isDisposed) return Promise.resolve();
    this.#startUploadTimer();
    return new Promise((resolve) => this.#progressWaiters.push(resolve));
  }

  #notifyProgressWaiters(): void {
    for (const resolve of this.#progressWaiters.splice(0)) resolve();
  }

  #startUploadTimer(): void {
    if (this.#context.isDisposed) return;
    this.#uploadTimer ??= setTimeout(() => {
      this.#uploadTimer = undefined;
      const now = performance.now();
      if (now - (this.#lastUpdateTime ?? Infinity) > UPDATE_TIMEOUT_MS) this.#upload(now);
      const hasWork = !this.#context.uploads.isEmpty || this.#progressWaiters.length > 0;
      if (hasWork && this.#lastUpdateTime !== undefined) this.#startUploadTimer();
    }, TIMER_INTERVAL_MS);
  }
}
