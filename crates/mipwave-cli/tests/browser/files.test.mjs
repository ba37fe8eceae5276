// The page follows the files on disk, and reports images and servers that are unavailable.

import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";
import { TuningHarness, readFixture } from "./harness.mjs";

const ALBEDO = readFixture("bricks_albedo.png");
const FOLIAGE = readFixture("foliage_cutout.png");

/**
 * Asserts that the view shows `cause` and nothing of any image, and that nothing can be saved.
 * @param {TuningHarness} harness
 * @param {RegExp} cause
 */
async function assertEmptyView(harness, cause) {
  const { page } = harness;
  await harness.waitForText("#placeholder:visible", cause);
  const isBlank = await page.$eval("#view", (canvas) =>
    canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.every((value) => value === 0),
  );
  assert.ok(isBlank);
  assert.equal((await page.locator("#usage, output, dd, #plot").allTextContents()).join(""), "");
  for (const id of ["save", "quality", "threshold", "palette"]) assert.ok(await page.isDisabled(`#${id}`), id);
}

test("a corrupt image shows its error as text, until it is repaired", async (context) => {
  const name = "b <img src=x onerror=alert(1)>.png";
  const harness = await TuningHarness.open(context, { "a.png": ALBEDO, [name]: "not an image" });
  await harness.page.fill("#quality", "20");
  await harness.page.selectOption("#image", { label: name });
  await assertEmptyView(harness, /onerror=alert\(1\)>\.png: not a PNG/);
  assert.equal(await harness.page.locator("img").count(), 0);

  harness.writeFile(name, FOLIAGE);
  await harness.waitForPreview();
  assert.equal(await harness.page.textContent("#status"), "");
});

test("a deleted image empties the view, and keeps its changes for its return", async (context) => {
  const harness = await TuningHarness.open(context, { "a.png": ALBEDO, "b.png": FOLIAGE });
  await harness.page.fill("#quality", "20");
  const size = await harness.readSize();
  fs.rmSync(harness.resolvePath("a.png"));
  await assertEmptyView(harness, /a\.png: .*deleted/);
  await harness.waitForText("#image", "missing");
  assert.deepEqual(await harness.readImageList(), ["b.png", "● a.png (missing)"]);

  harness.writeFile("a.png", ALBEDO);
  await harness.waitForSize(size);
  assert.ok(await harness.page.isEnabled("#save"));
});

test("an image that is loading shows a busy view, and no late response of another", async (context) => {
  const harness = await TuningHarness.open(context, { "a.png": ALBEDO, "b.png": FOLIAGE });
  const { page } = harness;
  const holdNextPreview = () => new Promise((resolve) => page.route("**/preview", resolve, { times: 1 }));

  const firstRequest = holdNextPreview();
  await page.fill("#quality", "20");
  const firstRoute = await firstRequest;
  await page.selectOption("#image", { label: "b.png" });
  await assertEmptyView(harness, /Loading b\.png/);

  const secondRequest = holdNextPreview();
  await firstRoute.continue();
  const secondRoute = await secondRequest;
  await assertEmptyView(harness, /Loading b\.png/);
  await secondRoute.continue();
  await harness.waitForSize(harness.measureEncodedSize("b.mwt"));
});

test("the list and the view follow added, repainted and deleted images", async (context) => {
  const harness = await TuningHarness.open(context, { "b.png": ALBEDO, "c.png": ALBEDO });
  const originalCanvas = await harness.readCanvas();
  fs.rmSync(harness.resolvePath("c.png"));
  harness.writeFile("a/new.png", FOLIAGE);
  await harness.waitForText("#image", "new.png");
  assert.deepEqual(await harness.readImageList(), ["a/new.png", "b.png"]);
  assert.equal(await harness.page.textContent("#image option:checked"), "b.png");
  assert.ok((await harness.readCanvas()) === originalCanvas);

  harness.writeFile("b.png", FOLIAGE);
  await harness.waitForSize(harness.measureEncodedSize("b.mwt"));
  const repaintedCanvas = await harness.readCanvas();
  await harness.page.selectOption("#image", { label: "a/new.png" });
  await harness.waitForPreview();
  assert.ok((await harness.readCanvas()) === repaintedCanvas, "both sides of the wipe show the new texels");
});

test("an invalid mipwave.toml is reported until it is corrected", async (context) => {
  const harness = await TuningHarness.open(context, { "a.png": ALBEDO });
  await harness.page.fill("#palette", "9");
  harness.writeFile("mipwave.toml", "[defaults]\nqualty = 5\n");
  await assertEmptyView(harness, /mipwave\.toml: line 2/);
  harness.writeFile("mipwave.toml", "[defaults]\nquality = 5\n");
  await harness.waitForText("#quality-text", /^5$/);
  assert.ok(await harness.page.isEnabled("#save"));
});

test("a stopped and a restarted command each give a message", async (context) => {
  const harness = await TuningHarness.open(context, { "a.png": ALBEDO });
  await harness.page.fill("#quality", "20");
  await harness.stopServer();
  await assertEmptyView(harness, /has stopped/);
  await harness.startServer("--port", new URL(harness.page.url()).port);
  await assertEmptyView(harness, /was restarted/);
  await harness.waitForText("#status.error", "was restarted");
});

test("a command that does not respond gives a message until it does", async (context) => {
  const harness = await TuningHarness.open(context, { "a.png": ALBEDO });
  await harness.page.clock.install();
  const route = await new Promise((resolve) => harness.page.route("**/images", resolve, { times: 1 }));
  await harness.page.clock.fastForward("01:00");
  await assertEmptyView(harness, /not responding/);
  await route.continue();
  await harness.waitForPreview();
});
