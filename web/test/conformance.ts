// Compares the package's output with the native samples, then measures its size and speed.
// `cargo xtask cross wasm` runs it. Usage: node conformance.ts SAMPLE_DIRECTORY

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { Decoder, type Mip } from "mipwave";

import { instantiate } from "../generated/streamer-bc.js";
import type { CacheListener } from "../src/protocol.ts";

/** Each download's label, its limit in gzipped bytes, and its files. */
const DOWNLOADS = [
  ["BC", 130_000, "streamer-bc.wasm", "worker.js"],
  ["ASTC", 130_000, "streamer-astc.wasm", "worker.js"],
  ["ETC2", 130_000, "streamer-etc2.wasm", "worker.js"],
  ["Decoder", 150_000, "decoder.wasm"],
] as const;
const TIMED_ROUNDS = 50;

const directory = process.argv[2]!;
const decoder = await Decoder.create();
const readDistFile = (name: string) => readFileSync(new URL(`../dist/${name}`, import.meta.url));
const readSample = (name: string): Buffer => readFileSync(join(directory, name));

// Decoded samples are named FILE.KIND.LEVEL.FORMAT.
const names = readdirSync(directory).filter((name) => name.split(".").length === 4);
assert(names.length > 0, `${directory} holds no samples`);
for (const name of names) {
  const [file, kind, level, format] = name.split(".");
  decoder.open(readSample(`${file}.${kind}`));
  const { data } =
    kind === "mwt" ? decoder.texture(Number(level), format) : decoder.heights(Number(level));
  assert(
    readSample(name).equals(Buffer.from(data.buffer)),
    `${name} differs from the native output`,
  );
}

/** Each streamer lacks some encoders, so this runs every format that it can select. */
function checkStreamer(moduleName: string, families: string[], fileName: string): void {
  const module = new WebAssembly.Module(readDistFile(moduleName));
  const flags = ["bc", "astc", "etc2"].map((name) => families.includes(name));
  const cache = new (instantiate(module).StreamCache)(16384, ...flags);
  for (const slot of [0, 1]) {
    cache.open(slot, slot === 1);
    cache.append(slot, 0, readSample(fileName));
    cache.setRequests(Float32Array.of(slot, 0, 1));
    let finestLevel = Infinity;
    const listener: CacheListener = {
      onImage(_slot, _header, { level, format, mips }) {
        const name = `${fileName}.${level}.${format.name}`;
        assert(readSample(name).equals(mips[0]!.data), `${name} differs in ${moduleName}`);
        finestLevel = level;
      },
      onFailure: (_slot, message) => assert.fail(message),
      onRangeNeeded: () => assert.fail("the file is whole"),
    };
    while (!cache.update(listener).isSettled);
    assert.equal(finestLevel, 0);
  }
}

for (const fileName of readdirSync(directory).filter((name) => name.endsWith(".mwt"))) {
  checkStreamer("streamer-bc.wasm", ["bc", "astc", "etc2"], fileName);
  checkStreamer("streamer-astc.wasm", ["astc", "etc2"], fileName);
  checkStreamer("streamer-astc.wasm", ["astc"], fileName);
  checkStreamer("streamer-etc2.wasm", ["etc2"], fileName);
}
console.log(`wasm gives the native bytes for ${names.length} mips.`);

console.log("\n| Module | Bytes | Gzipped | Node |\n|---|--:|--:|--:|");
for (const [label, maxBytes, ...fileNames] of DOWNLOADS) {
  const files = fileNames.map(readDistFile);
  const byteCount = Buffer.concat(files).length;
  const gzippedCount = Buffer.concat(files.map((file) => gzipSync(file, { level: 9 }))).length;
  console.log(`| ${label} | ${byteCount} | ${gzippedCount} | ${process.version} |`);
  assert(gzippedCount <= maxBytes, `${label} exceeds ${maxBytes} bytes gzipped`);
}

function printSpeed(label: string, decode: () => Mip<unknown>): void {
  let bestTime = Infinity;
  for (let round = 0; round < TIMED_ROUNDS; round++) {
    const startTime = performance.now();
    decode();
    bestTime = Math.min(bestTime, performance.now() - startTime);
  }
  const { width, height } = decode();
  const speed = (width * height) / bestTime / 1e3;
  console.log(`| ${label}, ${width}x${height} | ${bestTime.toFixed(2)} | ${speed.toFixed(0)} |`);
}

console.log("\n| Mip 0 from the file | Best ms | Millions a second |\n|---|--:|--:|");
decoder.open(readSample("large.mwt"));
for (const format of ["rgba8", "bc1", "bc7", "astc"]) {
  printSpeed(`Texels as ${format}`, () => decoder.texture(0, format));
}
decoder.open(readSample("terrain_dense8.mwh"));
printSpeed("Heights", () => decoder.heights(0));
