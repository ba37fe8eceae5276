// The messages between a page and its workers, and between a worker and its WebAssembly cache.

import type { Capabilities, Header, Image, TextureOptions } from "./types.ts";

export type LevelRequest = readonly [id: number, level: number, priority: number];

export type Command =
  | { type: "start"; module: WebAssembly.Module; capabilities: Capabilities }
  | { type: "setMemoryBytes"; bytes: number }
  | { type: "open"; id: number; url: string; options: TextureOptions }
  | { type: "retry" | "close"; id: number }
  | { type: "setRequests"; requests: readonly LevelRequest[] };

export interface WorkerStatus {
  /** The number of commands that the worker has received. */
  commandCount: number;
  /** Whether nothing will change until the next command. */
  isSettled: boolean;
  loadedBytes: number;
  requestCount: number;
  wasmMemoryBytes: number;
}

export type Report =
  /** `image.mips` lacks the coarse mips that the texture's previous image has. */
  | { type: "image"; id: number; header: Header; image: Image }
  | { type: "failure"; id: number; message: string }
  | { type: "status"; status: WorkerStatus };

/** What `StreamCache.update` calls. */
export interface CacheListener {
  onImage(slot: number, header: Header, image: Image): void;
  onFailure(slot: number, message: string, isFileInvalid: boolean): void;
  onRangeNeeded(slot: number, start: number, end: number): void;
}

/** What `StreamCache.update` returns. */
export interface CacheStatus {
  hasProgressed: boolean;
  isSettled: boolean;
  waitingCount: number;
}
