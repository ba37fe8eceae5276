// Loads the WebAssembly modules and the worker script, which lie beside the built modules.
//
// Bundlers find them by the literal form `new URL("./file", import.meta.url)`.

import type { Capabilities } from "./types.ts";

/** The streamer whose block encoders the GPU needs. The cache prefers BC, then ASTC, then ETC2. */
export function locateStreamer({ bc, astc }: Capabilities, directory?: string): string | URL {
  const mobileFamily = astc ? "astc" : "etc2";
  const family = bc ? "bc" : mobileFamily;
  if (directory !== undefined) return `${directory.replace(/\/$/, "")}/streamer-${family}.wasm`;
  return {
    bc: new URL("./streamer-bc.wasm", import.meta.url),
    astc: new URL("./streamer-astc.wasm", import.meta.url),
    etc2: new URL("./streamer-etc2.wasm", import.meta.url),
  }[family];
}

/** Fetches and compiles a module. */
export async function compileModule(url: string | URL): Promise<WebAssembly.Module> {
  try {
    // `compileStreaming` would depend on the server's media type.
    return await WebAssembly.compile(await readBytes(url));
  } catch (cause) {
    throw new Error(`cannot load mipwave's WebAssembly module from ${url}: ${cause}`, { cause });
  }
}

interface NodeProcess {
  getBuiltinModule(name: "node:fs"): { readFileSync(url: URL): BufferSource };
}

async function readBytes(url: string | URL): Promise<BufferSource> {
  const { process } = globalThis as { process?: NodeProcess };
  if (process && String(url).startsWith("file:")) {
    return process.getBuiltinModule("node:fs").readFileSync(new URL(url));
  }
  const response = await fetch(url);
  if (!response.ok) throw new Error(`HTTP status ${response.status}`);
  return response.arrayBuffer();
}

/** Starts the streaming worker. */
export function createWorker(): Worker {
  const scriptUrl = import.meta.url;
  if (new URL(scriptUrl).origin === location.origin) {
    return new Worker(new URL("./worker.js", import.meta.url), { type: "module" });
  }
  // A worker's script must be of the page's origin, but it may import one from a CDN.
  const script = `import ${JSON.stringify(new URL("worker.js", scriptUrl))};`;
  const blobUrl = URL.createObjectURL(new Blob([script], { type: "text/javascript" }));
  const worker = new Worker(blobUrl, { type: "module" });
  URL.revokeObjectURL(blobUrl);
  return worker;
}
