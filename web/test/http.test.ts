// `Streamer` against correct, limited and failing servers.

import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { copyFileSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { Decoder } from "mipwave";
import type { Page } from "playwright-core";

import { assetDirectory, testInPage } from "./support/harness.ts";
import { type Responder, sendReply, type Server, startServer } from "./support/server.ts";

const LARGE = readFileSync(join(assetDirectory, "large.mwt"));
const decoder = await Decoder.create();
decoder.open(LARGE);
const { prefixLengths } = decoder.readHeader()!;

interface Outcome {
  isSharp: boolean;
  level: number | undefined;
  /** The SHA-256 of all mips. */
  digest: string;
  error: string | undefined;
}

/** Streams `url` to `level`, and returns the final state. */
function stream(page: Page, url: string, level = 0, options = {}): Promise<Outcome> {
  return page.evaluate(
    async ([url, level, options]) => {
      const { Streamer } = await import("mipwave");
      const streamer = new Streamer(options);
      const texture = streamer.open(url);
      Object.assign(globalThis, { streamer, texture });
      texture.request(level);
      streamer.update();
      const isSharp = await streamer.whenSharp();
      const texels = await new Blob(texture.image?.mips.map((mip) => mip.data)).bytes();
      const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", texels)).toHex();
      return { isSharp, level: texture.image?.level, digest, error: texture.error?.message };
    },
    [url, level, options] as const,
  );
}

function computeSuccess(file: Uint8Array, level = 0): Outcome {
  const hash = createHash("sha256");
  decoder.open(file);
  const levelCount = decoder.readHeader()!.prefixLengths.length;
  for (let mip = level; mip < levelCount; mip++) hash.update(decoder.texture(mip).data);
  return { isSharp: true, level, digest: hash.digest("hex"), error: undefined };
}

function interceptTextures(server: Server, respond: Responder): void {
  server.respond = (reply, response, request) =>
    (request.url?.endsWith(".mwt") ? respond : sendReply)(reply, response, request);
}

for (const level of [0, 2]) {
  testInPage(`level ${level} takes few ranges, and no byte beyond it`, async (page, server) => {
    assert.deepEqual(await stream(page, "/assets/large.mwt", level), computeSuccess(LARGE, level));
    assert(server.textureRequests.length <= 3, JSON.stringify(server.textureRequests));
    assert.equal(await page.evaluate("streamer.stats.loadedBytes"), prefixLengths[level]);
  });
}

testInPage("several workers divide the textures", async (page) => {
  const levels = await page.evaluate(async () => {
    const { Streamer } = await import("mipwave");
    const streamer = new Streamer({ workerCount: 2 });
    const textures = [1, 2, 3].map(() => streamer.open("/assets/large.mwt"));
    textures.forEach((texture, index) => texture.request(index + 1));
    streamer.update();
    return [await streamer.whenSharp(), ...textures.map((texture) => texture.image.level)];
  });
  assert.deepEqual(levels, [true, 1, 2, 3]);
  assert.equal(page.workers().length, 2);
});

testInPage("a server that ignores ranges sends the file once", async (page, server) => {
  interceptTextures(server, (_, response) => response.end(LARGE));
  assert.deepEqual(await stream(page, "/assets/large.mwt"), computeSuccess(LARGE));
  assert.equal(server.textureRequests.length, 1);
});

testInPage("dropped connections and 503s resume at the missing byte", async (page, server) => {
  interceptTextures(server, (reply, response) => {
    if (server.textureRequests.length % 3 === 0) return void response.writeHead(503).end();
    if (reply.body.length < 20_000) return sendReply(reply, response);
    response.writeHead(reply.status, { ...reply.headers, "Content-Length": reply.body.length });
    response.write(reply.body.subarray(0, reply.body.length >> 1));
    setTimeout(() => response.destroy(), 200);
  });
  assert.deepEqual(await stream(page, "/assets/large.mwt"), computeSuccess(LARGE));
  assert(server.textureRequests.length > 3);
  assert.equal(await page.evaluate("streamer.stats.loadedBytes"), LARGE.length);
});

testInPage("a failed download keeps its mips, and retry completes it", async (page, server) => {
  interceptTextures(server, (reply, response) =>
    sendReply(server.textureRequests.length > 1 ? { ...reply, status: 403 } : reply, response),
  );
  const { isSharp, level, error } = await stream(page, "/assets/large.mwt");
  assert.equal(isSharp, false);
  assert.equal(
    level,
    prefixLengths.findIndex((length) => length <= 4096),
  );
  assert.match(error!, /large\.mwt: cannot fetch bytes 4096 to \d+: HTTP status 403/);
  server.respond = sendReply;
  assert.equal(await page.evaluate("streamer.retry(), streamer.whenSharp()"), true);
});

for (const [before, after] of [
  ["large", "odd"],
  ["medium", "large"],
]) {
  testInPage(`a file that changes from ${before} to ${after} loads again`, async (page, server) => {
    const path = join(assetDirectory, "changing.mwt");
    copyFileSync(join(assetDirectory, `${before}.mwt`), path);
    interceptTextures(server, (reply, response) => {
      copyFileSync(join(assetDirectory, `${after}.mwt`), path);
      sendReply(reply, response);
    });
    const outcome = await stream(page, "/assets/changing.mwt");
    assert.deepEqual(outcome, computeSuccess(readFileSync(path)));
  });
}

testInPage("invalid files report their cause, and keep their valid mips", async (page) => {
  const cases = [
    [LARGE.with(-9, ~LARGE.at(-9)!), 1, /the checksum of mip 0 fails/],
    [LARGE.subarray(0, prefixLengths[2]! + 5), 2, /truncated at byte/],
    [Buffer.from("<!doctype html><title>Not found</title>"), undefined, /not a mipwave file/],
    [Buffer.alloc(0), undefined, /truncated at byte 0/],
  ] as const;
  for (const [bytes, expectedLevel, message] of cases) {
    writeFileSync(join(assetDirectory, "invalid.mwt"), bytes);
    const { isSharp, level, error } = await stream(page, "/assets/invalid.mwt");
    assert.deepEqual([isSharp, level], [false, expectedLevel]);
    assert.match(error!, /invalid\.mwt: /);
    assert.match(error!, message);
  }
});

testInPage("a missing WebAssembly module is reported", async (page) => {
  const { error } = await stream(page, "/assets/large.mwt", 0, { wasmDirectory: "/missing" });
  assert.match(
    error!,
    /cannot load mipwave's WebAssembly module from \/missing\/streamer-etc2\.wasm/,
  );
});

testInPage("the package and the textures can come from another origin", async (page) => {
  const cdn = await startServer(assetDirectory);
  const level = await page
    .evaluate(async (origin) => {
      const { Streamer } = await import(`${origin}/dist/index.js`);
      const streamer = new Streamer();
      const texture = streamer.open(`${origin}/assets/large.mwt`);
      texture.request(1);
      streamer.update();
      await streamer.whenSharp();
      return texture.error?.message ?? texture.image.level;
    }, cdn.origin)
    .finally(cdn.close);
  assert.equal(level, 1);
});
