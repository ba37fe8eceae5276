// The page's end of one streaming worker.

import { createWorker } from "./assets.ts";
import type { Command, LevelRequest, Report, WorkerStatus } from "./protocol.ts";
import type { TextureStream } from "./texture-stream.ts";
import type { Capabilities } from "./types.ts";

export class WorkerClient {
  /** The open streams of this worker, by id. */
  readonly streams = new Map<number, TextureStream>();
  status: WorkerStatus = {
    commandCount: 0,
    isSettled: false,
    loadedBytes: 0,
    requestCount: 0,
    wasmMemoryBytes: 0,
  };

  readonly #worker = createWorker();
  readonly #onStatus: () => void;
  /** The commands that wait for the module to compile. */
  #queuedCommands: Command[] | undefined = [];
  #commandCount = 1;
  #requests: readonly LevelRequest[] = [];
  #fatalError: string | undefined;

  constructor(
    module: Promise<WebAssembly.Module>,
    capabilities: Capabilities,
    onStatus: () => void,
  ) {
    this.#onStatus = onStatus;
    this.#worker.addEventListener("message", (event) => this.#handleReport(event.data));
    this.#worker.addEventListener("error", (event) => {
      this.#fail(`mipwave's worker failed: ${event.message ?? "its script did not load"}`);
    });
    module.then(
      (compiled) => this.#start({ type: "start", module: compiled, capabilities }),
      (error: Error) => this.#fail(error.message),
    );
  }

  /** Whether nothing will change until the next command. */
  get isSettled(): boolean {
    const { isSettled, commandCount } = this.status;
    return this.#fatalError !== undefined || (isSettled && commandCount === this.#commandCount);
  }

  send(command: Command): void {
    const fatalError = this.#fatalError;
    this.#commandCount++;
    if (fatalError === undefined) {
      if (this.#queuedCommands) this.#queuedCommands.push(command);
      else this.#worker.postMessage(command);
    } else if ("id" in command) {
      queueMicrotask(() => this.streams.get(command.id)?.handleFailure(fatalError));
    }
  }

  /** Applies the requests that the streams have collected. */
  commitRequests(): void {
    for (const stream of this.streams.values()) stream.commitDemand();
    this.#sendRequests();
  }

  terminate(): void {
    this.#fatalError = "the Streamer is disposed";
    this.#queuedCommands = undefined;
    this.#worker.terminate();
  }

  /** Sends the committed requests, if they differ from the last ones. */
  #sendRequests(): void {
    const requests = [...this.streams.values()]
      .map((stream) => stream.getRequest())
      .filter((request) => request !== undefined);
    const isUnchanged = (request: LevelRequest, index: number): boolean =>
      request.every((value, field) => value === this.#requests[index]?.[field]);
    if (requests.length === this.#requests.length && requests.every(isUnchanged)) return;
    this.#requests = requests;
    this.send({ type: "setRequests", requests });
  }

  #start(command: Command): void {
    if (!this.#queuedCommands) return;
    for (const next of [command, ...this.#queuedCommands]) this.#worker.postMessage(next);
    this.#queuedCommands = undefined;
  }

  #handleReport(report: Report): void {
    switch (report.type) {
      case "image":
        return this.streams.get(report.id)?.handleImage(report.header, report.image);
      case "failure":
        return this.streams.get(report.id)?.handleFailure(report.message);
      case "status":
        this.status = report.status;
        // Headers that have arrived since the last update turn its footprints into levels.
        this.#sendRequests();
        return this.#onStatus();
    }
  }

  #fail(message: string): void {
    if (this.#fatalError !== undefined) return;
    this.terminate();
    this.#fatalError = message;
    for (const stream of this.streams.values()) stream.handleFailure(message);
    this.#onStatus();
  }
}
