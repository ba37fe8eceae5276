// One streamed texture, as the page sees it.

import type { LevelRequest } from "./protocol.ts";
import type { Header, Image } from "./types.ts";

/** What a stream asks of the `Streamer` that opened it. */
interface StreamOwner {
  retry(): void;
  close(): void;
}

/** The requests of one frame. The finer of `level` and `uvPerPixel` applies. */
interface Demand {
  level: number;
  uvPerPixel: number;
  priority: number;
}

const NO_DEMAND: Demand = { level: Infinity, uvPerPixel: Infinity, priority: 0 };

/** A texture whose image follows the requested mip level. `Streamer.open` creates it. */
export class TextureStream {
  readonly url: string;
  /** Resolves with the first image, and rejects if the stream fails or closes before it. */
  readonly ready: Promise<void>;
  /** The file's header, from the first image on. It changes if the file does. */
  header: Header | undefined;
  /** The resident mips. Images share the arrays of the mips that they have in common. */
  image: Image | undefined;
  /** Why the stream stays at its current image. */
  error: Error | undefined;
  /** Called with each new image, finer or coarser. */
  onImage: ((image: Image) => void) | undefined;
  /** Called when the stream fails after its first image. */
  onError: ((error: Error) => void) | undefined;

  readonly #id: number;
  readonly #owner: StreamOwner;
  readonly #ready = Promise.withResolvers<void>();
  #pending = { ...NO_DEMAND };
  #committed = { ...NO_DEMAND };

  /** @internal */
  constructor(id: number, url: string, owner: StreamOwner) {
    this.#id = id;
    this.#owner = owner;
    this.url = url;
    this.ready = this.#ready.promise;
    // A caller may rely on `error` alone.
    this.ready.catch(() => {});
  }

  /** Whether `image` has the level that was requested before the last update. */
  get isSharp(): boolean {
    return this.image !== undefined && this.image.level <= this.#resolveLevel();
  }

  /**
   * Requests a mip level for the next `Streamer.update`, which keeps the finest one.
   * @param level A level, which is rounded down and clamped to those of the file.
   * @param priority The texture's importance, such as its share of the screen. Only ratios count.
   */
  request(level: number, priority = 1): void {
    if (level < this.#pending.level) this.#pending.level = level;
    if (priority > this.#pending.priority) this.#pending.priority = priority;
  }

  /** Like `request`, for the level that a GPU samples where UV changes by `uvPerPixel` a pixel. */
  requestFootprint(uvPerPixel: number, priority = 1): void {
    if (uvPerPixel < this.#pending.uvPerPixel) this.#pending.uvPerPixel = uvPerPixel;
    this.request(Infinity, priority);
  }

  /** Loads the file again if the stream has failed. */
  retry(): void {
    if (!this.error) return;
    this.error = undefined;
    this.#owner.retry();
  }

  /** Ends the download, and frees the texture's memory. */
  dispose(): void {
    this.#owner.close();
    this.#ready.reject(new DOMException(`${this.url}: the texture is disposed`, "AbortError"));
    this.image = undefined;
    this.onImage = undefined;
    this.onError = undefined;
  }

  /** @internal */
  commitDemand(): void {
    this.#committed = this.#pending;
    this.#pending = { ...NO_DEMAND };
  }

  /** @internal */
  getRequest(): LevelRequest | undefined {
    const level = this.#resolveLevel();
    // Rounding to a power of two keeps a moving camera from changing the request in every frame.
    const priority = 2 ** Math.round(Math.log2(this.#committed.priority));
    return level === Infinity ? undefined : [this.#id, Math.min(level, 255), priority];
  }

  /** @internal */
  handleImage(header: Header, { level, format, mips }: Image): void {
    const keptCount = header.prefixLengths.length - level - mips.length;
    const keptMips = keptCount > 0 ? (this.image?.mips.slice(-keptCount) ?? []) : [];
    this.header = header;
    this.image = { level, format, mips: [...mips, ...keptMips] };
    this.#ready.resolve();
    this.onImage?.(this.image);
  }

  /** @internal */
  handleFailure(message: string): void {
    this.error = new Error(`${this.url}: ${message}`);
    if (this.image) this.onError?.(this.error);
    else this.#ready.reject(this.error);
  }

  /** The committed level, or `Infinity` if there is none. A footprint counts once `header` is known. */
  #resolveLevel(): number {
    const { level, uvPerPixel } = this.#committed;
    const { header } = this;
    const texelsPerPixel = header ? uvPerPixel * Math.sqrt(header.width * header.height) : Infinity;
    return Math.floor(Math.max(0, Math.min(level, Math.log2(Math.max(1, texelsPerPixel)))));
  }
}
