// `Decoder` under Node.js. `conformance.ts` compares all its output with the native decoder's.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { test } from "node:test";
import { Decoder } from "mipwave";

function readFixture(path: string): Buffer {
  return readFileSync(new URL(`../../fixtures/v1/${path}`, import.meta.url));
}

const TEXTURE = readFixture("textures/size_300x1.mwt");
const HEIGHTMAP = readFixture("heightmaps/dense8_holes_37x22.mwh");

test("a header parses from a prefix, and gives each level's length", async () => {
  const decoder = await Decoder.create();
  decoder.open(TEXTURE.subarray(0, 12));
  assert.equal(decoder.readHeader(), undefined);
  decoder.append(TEXTURE.subarray(12, -1));
  const { width, height, version, prefixLengths } = decoder.readHeader()!;
  assert.deepEqual([width, height, version, prefixLengths.length], [300, 1, 1, 9]);
  assert.equal(prefixLengths[0], TEXTURE.length);

  decoder.open(TEXTURE.subarray(0, prefixLengths[1]));
  assert.equal(decoder.texture(1).data.length, 150 * 4);
  assert.throws(() => decoder.texture(0), /cut short/);
  decoder.append(TEXTURE.subarray(prefixLengths[1]));
  assert.equal(decoder.texture(0).width, 300);
});

test("a heightmap decodes with its holes", async () => {
  const decoder = await Decoder.create();
  decoder.open(HEIGHTMAP);
  assert.equal(decoder.readHeader()?.kind, "heightmap");
  const { width, height, data } = decoder.heights();
  assert.deepEqual([width, height, data.length], [37, 22, 37 * 22]);
  assert(data.some(Number.isNaN) && data.some(Number.isFinite));
});

test("invalid calls name their cause", async () => {
  const decoder = await Decoder.create();
  decoder.open(TEXTURE);
  assert.throws(() => decoder.texture(0, "jpeg"), /no such format as `jpeg`; use rgba8, /);
  assert.throws(() => decoder.texture(9), /there is no mip 9/);
  assert.throws(() => decoder.texture(-1), RangeError);
  assert.throws(() => decoder.heights(), /not a heightmap/);
  decoder.open(Buffer.from("a text file of some length"));
  assert.throws(() => decoder.readHeader(), /not a mipwave file/);
  decoder.dispose();
  assert.throws(() => decoder.open(TEXTURE), /disposed/);
});
