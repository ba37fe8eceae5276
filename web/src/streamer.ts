// Streams textures over HTTP within a memory budget. Workers fetch, schedule and decode.

import { compileModule, locateStreamer } from "./assets.ts";
import { TextureStream } from "./texture-stream.ts";
import type { Capabilities, TextureOptions } from "./types.ts";
import { WorkerClient } from "./worker-client.ts";

const DEFAULT_MEMORY_BYTES = 256 * 2 ** 20;
const MAX_WORKER_COUNT = 16;
const UNCOMPRESSED: Capabilities = { bc: false, astc: false, etc2: false, maxDimension: 16384 };

export interface StreamerOptions {
  /** What the GPU samples. By default, images are uncompressed. */
  capabilities?: Partial<Capabilities>;
  /** The limit of all images and of the decoder's state together. The default is 256 MiB. */
  memoryBytes?: number;
  /** The number of workers, 1 by default. They divide the textures and the budget among them. */
  workerCount?: number;
  /** The URL of the directory with `streamer-*.wasm`, if not beside the package's scripts. */
  wasmDirectory?: string;
}

export interface StreamerStats {
  /** The number of open textures. */
  textureCount: number;
  /** The total size of all response bodies so far. */
  loadedBytes: number;
  /** The total number of HTTP requests. */
  requestCount: number;
  /** The size of the workers' WebAssembly memory, which only `dispose` returns. */
  wasmMemoryBytes: number;
}

/** Each frame, `request` a level of every texture in view, and then call `update`. */
export class Streamer {
  readonly #clients: WorkerClient[];
  readonly #lifetime = new AbortController();
  #memoryBytes: number;
  #isBudgetOutdated = true;
  #lastId = 0;
  #sharpWaiters: ((isSharp: boolean) => void)[] = [];

  constructor(options: StreamerOptions = {}) {
    const { memoryBytes = DEFAULT_MEMORY_BYTES, workerCount = 1 } = options;
    if (!Number.isInteger(workerCount) || workerCount < 1 || workerCount > MAX_WORKER_COUNT) {
      throw new RangeError(`workerCount must be from 1 to ${MAX_WORKER_COUNT}, not ${workerCount}`);
    }
    this.#memoryBytes = checkMemoryBytes(memoryBytes);
    const capabilities = { ...UNCOMPRESSED, ...options.capabilities };
    const module = compileModule(locateStreamer(capabilities, options.wasmDirectory));
    const createClient = () => new WorkerClient(module, capabilities, () => this.#notifyWaiters());
    this.#clients = Array.from({ length: workerCount }, createClient);
    this.#scheduleBudgetUpdate();
    addEventListener("online", () => this.retry(), { signal: this.#lifetime.signal });
  }

  get memoryBytes(): number {
    return this.#memoryBytes;
  }

  set memoryBytes(bytes: number) {
    this.#memoryBytes = checkMemoryBytes(bytes);
    this.#scheduleBudgetUpdate();
  }

  get stats(): StreamerStats {
    const stats = { textureCount: 0, loadedBytes: 0, requestCount: 0, wasmMemoryBytes: 0 };
    for (const { streams, status } of this.#clients) {
      stats.textureCount += streams.size;
      stats.loadedBytes += status.loadedBytes;
      stats.requestCount += status.requestCount;
      stats.wasmMemoryBytes += status.wasmMemoryBytes;
    }
    return stats;
  }

  /** Whether no image will change until the requests do. */
  get isSettled(): boolean {
    return !this.#isBudgetOutdated && this.#clients.every((client) => client.isSettled);
  }

  /** Starts on a `.mwt` file, whose mips up to 16x16 load without a request. */
  open(
    url: string | URL,
    { samplesRgb, headers, credentials }: TextureOptions = {},
  ): TextureStream {
    if (this.#lifetime.signal.aborted) throw new Error("the Streamer is disposed");
    const { href } = new URL(url, globalThis.document?.baseURI ?? location.href);
    const client = this.#clients.reduce((a, b) => (b.streams.size < a.streams.size ? b : a));
    const id = ++this.#lastId;
    const stream = new TextureStream(id, href, {
      retry: () => client.send({ type: "retry", id }),
      close: () => {
        if (client.streams.delete(id)) client.send({ type: "close", id });
        this.#scheduleBudgetUpdate();
      },
    });
    client.streams.set(id, stream);
    client.send({ type: "open", id, url: href, options: { samplesRgb, headers, credentials } });
    this.#scheduleBudgetUpdate();
    return stream;
  }

  /** Applies the requests made since the previous update. They hold until the next one. */
  update(): void {
    for (const client of this.#clients) client.commitRequests();
  }

  /**
   * Resolves once loading has ended for the requests of the latest update: with `true` if every
   * texture has its level, and with `false` if the budget, the GPU or an error prevents that.
   */
  whenSharp(): Promise<boolean> {
    return new Promise((resolve) => {
      this.#sharpWaiters.push(resolve);
      this.#notifyWaiters();
    });
  }

  /** Loads the textures that have failed again. It runs by itself when the browser comes online. */
  retry(): void {
    for (const stream of this.#listStreams()) stream.retry();
  }

  /** Ends all downloads and workers, and frees all memory. */
  dispose(): void {
    this.#lifetime.abort();
    for (const stream of this.#listStreams()) stream.dispose();
    for (const client of this.#clients) client.terminate();
    this.#notifyWaiters();
  }

  #listStreams(): TextureStream[] {
    return this.#clients.flatMap((client) => [...client.streams.values()]);
  }

  /** Divides the budget by the number of textures, once for all changes in the current task. */
  #scheduleBudgetUpdate(): void {
    this.#isBudgetOutdated = true;
    queueMicrotask(() => {
      if (!this.#isBudgetOutdated) return;
      this.#isBudgetOutdated = false;
      const { textureCount } = this.stats;
      for (const client of this.#clients) {
        const share = textureCount > 0 ? client.streams.size / textureCount : 1;
        client.send({ type: "setMemoryBytes", bytes: this.#memoryBytes * share });
      }
      this.#notifyWaiters();
    });
  }

  #notifyWaiters(): void {
    if (this.#sharpWaiters.length === 0 || !this.isSettled) return;
    const isOpen = !this.#lifetime.signal.aborted;
    const isSharp = isOpen && this.#listStreams().every((stream) => stream.isSharp);
    for (const resolve of this.#sharpWaiters.splice(0)) resolve(isSharp);
  }
}

function checkMemoryBytes(bytes: number): number {
  if (bytes > 0) return bytes;
  throw new RangeError(`memoryBytes must be positive, not ${bytes}`);
}
