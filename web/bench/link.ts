// A network link of fixed bandwidth and latency, which all of a server's responses share.
//
// Chromium's own throttling is set for each page and worker, so it cannot model one shared link.

import type { ServerResponse } from "node:http";
import { setTimeout as sleep } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import type { Reply } from "../test/support/server.ts";

const SEGMENT_BYTES = 8192;
/** How late a timer may fire without the link losing that time. */
const MAX_CATCH_UP_MS = 20;

export class Link {
  sentBytes = 0;
  requestCount = 0;
  readonly #bytesPerMs: number;
  readonly #latencyMs: number;
  /** The time at which the link has sent all scheduled segments. */
  #idleTime = 0;

  constructor(megabitsPerSecond: number, latencyMs: number) {
    this.#bytesPerMs = (megabitsPerSecond * 1000) / 8;
    this.#latencyMs = latencyMs;
  }

  /** Sends `reply`, gzipped if it is a script or WebAssembly. */
  async send({ status, headers, body }: Reply, response: ServerResponse): Promise<void> {
    const latency = sleep(this.#latencyMs);
    if (/javascript|wasm/.test(`${headers["Content-Type"]}`)) {
      body = gzipSync(body);
      headers = { ...headers, "Content-Encoding": "gzip" };
    }
    this.requestCount++;
    await latency;
    response.writeHead(status, { ...headers, "Content-Length": body.length });
    for (let start = 0; start < body.length && !response.destroyed; start += SEGMENT_BYTES) {
      const segment = body.subarray(start, start + SEGMENT_BYTES);
      const earliestTime = performance.now() - (start === 0 ? 0 : MAX_CATCH_UP_MS);
      this.#idleTime = Math.max(this.#idleTime, earliestTime) + segment.length / this.#bytesPerMs;
      const delay = this.#idleTime - performance.now();
      if (delay > 0) await sleep(delay);
      response.write(segment);
      this.sentBytes += segment.length;
    }
    response.end();
  }
}
