// A static file server on loopback, whose responses a test can replace or slow down.

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import { stripTypeScriptTypes } from "node:module";
import type { AddressInfo } from "node:net";
import { extname, join } from "node:path";

export const PACKAGE_DIRECTORY = join(import.meta.dirname, "../..");

const MEDIA_TYPES: Record<string, string> = {
  ".css": "text/css",
  ".html": "text/html",
  ".js": "text/javascript",
  ".ts": "text/javascript",
  ".wasm": "application/wasm",
};

const IMPORTS = {
  mipwave: "/dist/index.js",
  "mipwave/three": "/dist/three.js",
  three: "/node_modules/three/build/three.module.js",
  "three/webgpu": "/node_modules/three/build/three.webgpu.js",
  "three/addons/": "/node_modules/three/examples/jsm/",
};
const PAGE = `<!doctype html><link rel="icon" href="data:,">
<script type="importmap">${JSON.stringify({ imports: IMPORTS })}</script>`;

export interface Reply {
  status: number;
  headers: Record<string, string | number>;
  body: Uint8Array;
}

/** Sends `reply`, which is what a correct server would answer, or something else. */
export type Responder = (reply: Reply, response: ServerResponse, request: IncomingMessage) => void;

export interface Server {
  origin: string;
  /** The path and the `Range` header of each request for a `.mwt` file. */
  textureRequests: { path: string; range: string | undefined }[];
  respond: Responder;
  close(): void;
}

export function sendReply({ status, headers, body }: Reply, response: ServerResponse): void {
  response.writeHead(status, { "Content-Length": body.length, ...headers }).end(body);
}

/** Serves a blank page at `/`, `assetDirectory` under `/assets/`, and else `rootDirectory`. */
export async function startServer(
  assetDirectory: string,
  rootDirectory = PACKAGE_DIRECTORY,
): Promise<Server> {
  const http = createServer(async (request, response) => {
    const path = decodeURIComponent(new URL(request.url ?? "/", server.origin).pathname);
    const { range } = request.headers;
    if (path.endsWith(".mwt")) server.textureRequests.push({ path, range });
    const file = path.startsWith("/assets/")
      ? join(assetDirectory, path.slice("/assets".length))
      : join(rootDirectory, path);
    const body = path === "/" ? Buffer.from(PAGE) : await readBody(file);
    const mediaType = MEDIA_TYPES[path === "/" ? ".html" : extname(path)];
    server.respond(createReply(body, range, mediaType), response, request);
  });
  await once(http.listen(0, "127.0.0.1"), "listening");
  const server: Server = {
    origin: `http://127.0.0.1:${(http.address() as AddressInfo).port}`,
    textureRequests: [],
    respond: sendReply,
    close: () => http.close().closeAllConnections(),
  };
  return server;
}

async function readBody(file: string): Promise<Buffer | undefined> {
  const bytes = await readFile(file).catch(() => undefined);
  return bytes && file.endsWith(".ts") ? Buffer.from(stripTypeScriptTypes(`${bytes}`)) : bytes;
}

function createReply(file?: Buffer, range?: string, mediaType = "application/octet-stream"): Reply {
  const headers = { "Content-Type": mediaType, "Access-Control-Allow-Origin": "*" };
  if (!file) return { status: 404, headers, body: Buffer.alloc(0) };
  const [, start, last] = range?.match(/^bytes=(\d+)-(\d+)$/)?.map(Number) ?? [];
  if (start === undefined || last === undefined) return { status: 200, headers, body: file };
  const body = file.subarray(start, last + 1);
  if (body.length === 0) return { status: 416, headers, body };
  const contentRange = `bytes ${start}-${start + body.length - 1}/${file.length}`;
  return { status: 206, headers: { ...headers, "Content-Range": contentRange }, body };
}
