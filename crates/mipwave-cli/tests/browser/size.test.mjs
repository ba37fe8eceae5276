// The size on the page is the size of the file that `mipwave encode` writes.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { TuningHarness, createTga, readFixture } from "./harness.mjs";

const ALBEDO = readFixture("bricks_albedo.png");

/**
 * Moves a slider and saves. The size must equal `encode`'s both before and after the save.
 * @param {TuningHarness} harness
 * @param {string} slider
 * @param {string} value
 * @returns {Promise<number>} That size.
 */
async function assertSaveMatchesEncode(harness, slider, value) {
  await harness.page.fill(`#${slider}`, value);
  const previewedSize = await harness.readSize();
  await harness.saveChanges();
  assert.equal(previewedSize, harness.measureEncodedSize("a.mwt"), `${slider} ${value}, before the save`);
  assert.equal(await harness.readSize(), previewedSize, `${slider} ${value}, after the save`);
  return previewedSize;
}

/**
 * @param {object} material
 * @returns {string} A glTF model whose only texture is `a.png`.
 */
function createModel(material) {
  const model = { asset: { version: "2.0" }, images: [{ uri: "a.png" }], textures: [{ source: 0 }] };
  return JSON.stringify({ ...model, materials: [material] });
}

test("repeated saves under a lossless rule match encode and keep comments", async (context) => {
  const config = "# Project rules.\n[defaults]\nlossless = true # For now.\n";
  const harness = await TuningHarness.open(context, { "a.png": ALBEDO, "mipwave.toml": config });
  const losslessSize = harness.measureEncodedSize("a.mwt");
  assert.equal(await harness.readSize(), losslessSize);

  assert.ok((await assertSaveMatchesEncode(harness, "threshold", "40")) < losslessSize);
  assert.equal(await assertSaveMatchesEncode(harness, "threshold", "0"), losslessSize);
  assert.equal(await harness.page.textContent("#quality-text"), "lossless");
  assert.ok((await assertSaveMatchesEncode(harness, "palette", "9")) < losslessSize);
  assert.equal(await assertSaveMatchesEncode(harness, "palette", "65"), losslessSize);
  assert.ok((await assertSaveMatchesEncode(harness, "quality", "30")) < losslessSize);
  assert.ok(fs.readFileSync(harness.resolvePath("mipwave.toml"), "utf8").startsWith(config));
});

test("outside edits of mipwave.toml and of a model match encode", async (context) => {
  const harness = await TuningHarness.open(context, { "a.png": ALBEDO });
  const edits = [
    ["mipwave.toml", "[defaults]\nquality = 20\n"],
    ["mipwave.toml", "[defaults]\nlossless = true\n"],
    ["mipwave.toml", '[files."/a.png"]\npsnr = 30 # Enough.\n'],
    ["model.gltf", createModel({ emissiveTexture: { index: 0 } })],
    ["model.gltf", createModel({ occlusionTexture: { index: 0 } })],
  ];
  for (const [name, text] of edits) {
    const previousSize = await harness.readSize();
    harness.writeFile(name, text);
    const expectedSize = harness.measureEncodedSize("a.mwt");
    assert.notEqual(expectedSize, previousSize, text);
    await harness.waitForSize(expectedSize);
  }

  await assertSaveMatchesEncode(harness, "quality", "50");
  assert.match(fs.readFileSync(harness.resolvePath("mipwave.toml"), "utf8"), /# Enough\./);
  fs.rmSync(harness.resolvePath("mipwave.toml"));
  await harness.waitForSize(harness.measureEncodedSize("a.mwt"));
});

test("an image that is lossless by default matches encode", async (context) => {
  const palette = [[200, 30, 30, 255], [30, 200, 30, 255], [30, 30, 200, 255], [240, 240, 10, 255]];
  const pixelArt = createTga(64, (x, y) => palette[((x >> 2) * (y >> 1) + (x >> 3)) % palette.length]);
  const harness = await TuningHarness.open(context, { "a.tga": pixelArt });
  assert.equal(await harness.page.textContent("#quality-text"), "lossless");
  assert.equal(await harness.readSize(), harness.measureEncodedSize("a.mwt"));

  await assertSaveMatchesEncode(harness, "threshold", "40");
  await assertSaveMatchesEncode(harness, "threshold", "0");
  await assertSaveMatchesEncode(harness, "quality", "30");
  assert.equal(await harness.page.textContent("#quality-text"), "30");
});
