// The page and the server of `mipwave view`.

import assert from "node:assert/strict";
import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { after, test } from "node:test";
import { writeWall } from "../../../../web/test/support/wall.ts";
import { launchBrowser } from "./launch.mjs";

const root = fs.mkdtempSync(path.join(os.tmpdir(), "mipwave-view-"));
const served = path.join(root, "served");
fs.mkdirSync(served);
writeWall(path.join(served, "original"));
execFileSync(process.env.MIPWAVE, ["encode", "original", "-o", "<b> #1"], { cwd: served, stdio: "pipe" });
fs.writeFileSync(path.join(served, "truncated.gltf"), "{");
fs.writeFileSync(path.join(root, "outside.bin"), "not served");

const server = spawn(process.env.MIPWAVE, ["view", served]);
const address = `${await once(server.stdout, "data")}`.trim();
const browser = await launchBrowser();
after(async () => {
  await browser.close();
  server.kill();
  fs.rmSync(root, { recursive: true });
});

/**
 * Waits until `status` shows, with a first texture of `size`, and returns the figures in KB.
 * @param {import("playwright-core").Page} page
 * @param {string} size
 * @returns {Promise<{ loaded: number, memory: number }>}
 */
async function waitUntilSharp(page, size) {
  await page.locator("aside:has(#status:text-is('Sharp')) #textures tr:first-child", { hasText: size }).waitFor();
  const [loaded, memory] = await page.locator("#loaded, #memory").allTextContents();
  return { loaded: parseFloat(loaded), memory: parseFloat(memory) };
}

test("zooming changes the mips, the bytes loaded and the video memory", async () => {
  const page = await browser.newPage({ viewport: { width: 500, height: 120 } });
  await page.goto(address);
  const names = await page.locator("#models option").allTextContents();
  assert.deepEqual(names, ["<b> #1/wall.gltf", "original/wall.gltf", "truncated.gltf"]);
  const far = await waitUntilSharp(page, "128×128");
  const before = await page.locator("canvas").screenshot();
  await page.locator("canvas").press("ArrowLeft");
  assert(!before.equals(await page.locator("canvas").screenshot()), "orbiting changed no pixel");

  for (let step = 0; step < 4; step++) await page.locator("canvas").press("+");
  const near = await waitUntilSharp(page, "256×256");
  assert(near.loaded > far.loaded);
  // Three chains from 256x256, at one byte a texel.
  assert.equal(near.memory, 262.2);

  for (let step = 0; step < 25; step++) await page.locator("canvas").press("-");
  assert.deepEqual(await waitUntilSharp(page, "16×16"), { loaded: near.loaded, memory: 1.1 });
});

test("an unconverted model and an invalid one are explained", async () => {
  const page = await browser.newPage();
  await page.goto(address);
  await page.selectOption("#models", "original/wall.gltf");
  await page.locator("#problems", { hasText: "Convert it with: mipwave encode" }).waitFor();
  assert.equal(await page.textContent("#memory"), "1.05 MB");
  await page.selectOption("#models", "truncated.gltf");
  await page.locator("#status", { hasText: "Failed" }).waitFor();
  assert.match(await page.textContent("#problems"), /^truncated\.gltf: .*JSON/);
});

test("files need the token and the page's origin, and must be in the directory", async () => {
  const file = "files/original/wall.bin";
  const responses = await Promise.all([
    fetch(address + file),
    fetch(new URL(`/${file}`, address)),
    fetch(address + file, { headers: { Origin: "http://localhost:1" } }),
    fetch(`${address}files/..%2Foutside.bin`),
    fetch(`${address}mips/bc/0/original/wall.bin`),
  ]);
  assert.deepEqual(responses.map((response) => response.status), [200, 404, 403, 422, 422]);
  assert.match(await responses[3].text(), /outside\.bin is not a file in/);
  assert.match(await responses[4].text(), /wall\.bin: not a mipwave file/);
});

test("a path without a model is refused", () => {
  const { status, stderr } = spawnSync(process.env.MIPWAVE, ["view", "outside.bin"], { cwd: root });
  assert.deepEqual([status, `${stderr}`], [1, "error: outside.bin: found no .glb or .gltf file\n"]);
});
