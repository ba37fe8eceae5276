// The download of one texture into its slot of the cache.

import type { Wasm } from "../../generated/streamer-bc.js";
import type { TextureOptions } from "../types.ts";
import { fetchRange, type RangeRequest } from "./range.ts";

/** The start of a file that identifies it, as its header has a checksum for every chunk. */
const FINGERPRINT_BYTES = 4096;
/** Ends the reloading of a file that differs on every request. */
const MAX_RELOADS = 4;

export interface DownloadHost {
  cache: Wasm.StreamCache;
  scheduleUpdate(): void;
  reportFailure(id: number, message: string): void;
}

export class Download {
  readonly id: number;
  readonly slot: number;
  /** Whether a fetch is in progress. There is one at a time. */
  isBusy = false;

  readonly #host: DownloadHost;
  readonly #url: string;
  readonly #options: TextureOptions;
  #controller = new AbortController();
  #cacheMode: RequestCache = "default";
  #fingerprint = new Fingerprint();
  #networkError: string | undefined;
  #reloadCount = 0;

  constructor(host: DownloadHost, id: number, slot: number, url: string, options: TextureOptions) {
    this.id = id;
    this.slot = slot;
    this.#host = host;
    this.#url = url;
    this.#options = options;
    host.cache.open(slot, options.samplesRgb ?? false);
  }

  /** Feeds the cache the bytes from `start` to `end`, unless a fetch is in progress. */
  async loadRange(start: number, end: number): Promise<void> {
    if (this.isBusy) return;
    const { cache, scheduleUpdate } = this.#host;
    const result = await this.#fetch(start, end, (offset, bytes) => {
      this.#fingerprint.write(offset, bytes);
      scheduleUpdate();
      return cache.append(this.slot, offset, bytes);
    });
    if (result === "canceled") return;
    // After an error, the cache shows what has arrived, and fails on the first missing chunk.
    if (result !== "partial") cache.markComplete(this.slot);
    scheduleUpdate();
  }

  /** Reports that the bytes are invalid or end early, or starts again if the file has changed. */
  async handleInvalidFile(message: string): Promise<void> {
    const networkError = this.#networkError;
    this.#cancelFetch();
    if (networkError === undefined && this.#reloadCount < MAX_RELOADS) {
      this.#cacheMode = "reload";
      const current = new Fingerprint();
      const result = await this.#fetch(0, FINGERPRINT_BYTES, (offset, bytes) =>
        current.write(offset, bytes),
      );
      if (result === "canceled") return;
      this.#host.scheduleUpdate();
      if (result !== "failed" && !current.matches(this.#fingerprint)) {
        this.#reloadCount++;
        return this.restart();
      }
    }
    this.#host.reportFailure(this.id, networkError ?? message);
  }

  /** Loads the file from its first byte. */
  restart(): void {
    this.#cancelFetch();
    this.#fingerprint = new Fingerprint();
    this.#networkError = undefined;
    this.#host.cache.open(this.slot, this.#options.samplesRgb ?? false);
  }

  close(): void {
    this.#cancelFetch();
    this.#host.cache.close(this.slot);
  }

  #cancelFetch(): void {
    this.#controller.abort();
    this.#controller = new AbortController();
    this.isBusy = false;
  }

  async #fetch(
    start: number,
    end: number,
    onBytes: RangeRequest["onBytes"],
  ): Promise<"partial" | "complete" | "failed" | "canceled"> {
    const { signal } = this.#controller;
    const { headers, credentials } = this.#options;
    const init = { signal, headers, credentials, cache: this.#cacheMode };
    this.isBusy = true;
    const outcome = await fetchRange({
      url: this.#url,
      init,
      start,
      end,
      onBytes: (offset, bytes) => !signal.aborted && onBytes(offset, bytes),
    }).catch((error: Error) => error);
    if (signal.aborted) return "canceled";
    this.isBusy = false;
    if (typeof outcome === "boolean") return outcome ? "complete" : "partial";
    this.#networkError = `cannot fetch bytes ${start} to ${end - 1}: ${outcome.message}`;
    return "failed";
  }
}

/** The first bytes of a file. */
class Fingerprint {
  readonly #bytes = new Uint8Array(FINGERPRINT_BYTES);
  #length = 0;

  /** Records those of `bytes` that belong to it, and returns whether more do. */
  write(offset: number, bytes: Uint8Array): boolean {
    if (offset <= this.#length && this.#length < FINGERPRINT_BYTES) {
      const start = bytes.subarray(0, FINGERPRINT_BYTES - offset);
      this.#bytes.set(start, offset);
      this.#length = Math.max(this.#length, offset + start.length);
    }
    return this.#length < FINGERPRINT_BYTES;
  }

  /** Whether the bytes that both hold are the same. */
  matches(other: Fingerprint): boolean {
    const common = this.#bytes.subarray(0, Math.min(this.#length, other.#length));
    return common.every((byte, index) => byte === other.#bytes[index]);
  }
}
