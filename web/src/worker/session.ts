// Runs the cache's updates, and connects it to the page's commands and to the downloads.

import { instantiate, type Wasm } from "../../generated/streamer-bc.js";
import type { CacheListener, CacheStatus, Command, Report } from "../protocol.ts";
import type { Capabilities, Header, Image } from "../types.ts";
import { Download, type DownloadHost } from "./download.ts";
import { traffic } from "./range.ts";

/** The cache counts updates as frames, so they keep a frame's pace while there is no work. */
const IDLE_INTERVAL_MS = 16;
/** The cache holds a request for this many updates against a coarser one. */
const DOWNGRADE_DELAY_UPDATES = 61;

export class Session implements CacheListener, DownloadHost {
  readonly cache: Wasm.StreamCache;
  readonly #memory: WebAssembly.Memory;
  readonly #downloadsById = new Map<number, Download>();
  readonly #downloadsBySlot: (Download | undefined)[] = [];
  readonly #freeSlots: number[] = [];
  /** Runs a task without the minimum delay of nested timers. */
  readonly #updateChannel = new MessageChannel();
  #isUpdateScheduled = false;
  #idleTimer: number | undefined;
  #updatesSinceCommand = 0;
  #commandCount = 1;
  #lastStatus = "";
  #fileCheckCount = 0;

  constructor(module: WebAssembly.Module, { maxDimension, bc, astc, etc2 }: Capabilities) {
    const { StreamCache, memory } = instantiate(module);
    this.#memory = memory;
    this.cache = new StreamCache(maxDimension, bc, astc, etc2);
    this.#updateChannel.port1.addEventListener("message", () => this.#update());
    this.#updateChannel.port1.start();
  }

  handleCommand(command: Exclude<Command, { type: "start" }>): void {
    this.#commandCount++;
    this.#updatesSinceCommand = 0;
    this.scheduleUpdate();
    switch (command.type) {
      case "setMemoryBytes":
        return this.cache.setMemoryBytes(command.bytes);
      case "open": {
        const slot = this.#freeSlots.pop() ?? this.#downloadsBySlot.length;
        const download = new Download(this, command.id, slot, command.url, command.options);
        this.#downloadsById.set(command.id, download);
        this.#downloadsBySlot[slot] = download;
        return;
      }
      case "retry":
        return this.#downloadsById.get(command.id)?.restart();
      case "close":
        return this.#close(command.id);
      case "setRequests": {
        const values = command.requests.flatMap(([id, level, priority]) => {
          const download = this.#downloadsById.get(id);
          return download ? [download.slot, level, priority] : [];
        });
        return this.cache.setRequests(new Float32Array(values));
      }
    }
  }

  readonly scheduleUpdate = (): void => {
    if (this.#isUpdateScheduled) return;
    this.#isUpdateScheduled = true;
    clearTimeout(this.#idleTimer);
    this.#updateChannel.port2.postMessage(undefined);
  };

  reportFailure(id: number, message: string): void {
    postReport({ type: "failure", id, message });
  }

  onImage(slot: number, header: Header, image: Image): void {
    const buffers = image.mips.map((mip) => mip.data.buffer);
    postReport({ type: "image", id: this.#getDownload(slot).id, header, image }, buffers);
  }

  onFailure(slot: number, message: string, isFileInvalid: boolean): void {
    const download = this.#getDownload(slot);
    if (!isFileInvalid) return this.reportFailure(download.id, message);
    this.#fileCheckCount++;
    void download.handleInvalidFile(message).then(() => {
      this.#fileCheckCount--;
      this.scheduleUpdate();
    });
  }

  onRangeNeeded(slot: number, start: number, end: number): void {
    void this.#getDownload(slot).loadRange(start, end);
  }

  #getDownload(slot: number): Download {
    const download = this.#downloadsBySlot[slot];
    if (!download) throw new Error(`slot ${slot} has no download`);
    return download;
  }

  #close(id: number): void {
    const download = this.#downloadsById.get(id);
    if (!download) return;
    download.close();
    this.#downloadsById.delete(id);
    this.#downloadsBySlot[download.slot] = undefined;
    this.#freeSlots.push(download.slot);
  }

  #update(): void {
    this.#isUpdateScheduled = false;
    const { hasProgressed, isSettled, waitingCount }: CacheStatus = this.cache.update(this);
    const areRequestsCurrent = ++this.#updatesSinceCommand > DOWNGRADE_DELAY_UPDATES;
    if (hasProgressed) {
      this.scheduleUpdate();
    } else if (!isSettled || !areRequestsCurrent) {
      this.#idleTimer = setTimeout(this.scheduleUpdate, IDLE_INTERVAL_MS);
    }
    // A texture that waits for memory may get it when an earlier request expires.
    const isFinal = waitingCount === 0 || areRequestsCurrent;
    this.#reportStatus(isSettled && isFinal && this.#fileCheckCount === 0);
  }

  #reportStatus(isSettled: boolean): void {
    // Bytes are reported in steps of 64 KiB, to spare the page a message for each packet.
    const summary = isSettled
      ? `${this.#commandCount} ${traffic.loadedBytes}`
      : `${traffic.loadedBytes >> 16}`;
    if (summary === this.#lastStatus) return;
    this.#lastStatus = summary;
    const wasmMemoryBytes = this.#memory.buffer.byteLength;
    const status = { commandCount: this.#commandCount, isSettled, wasmMemoryBytes, ...traffic };
    postReport({ type: "status", status });
  }
}

function postReport(report: Report, transfer: Transferable[] = []): void {
  postMessage(report, { transfer });
}
