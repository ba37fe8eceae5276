// The layout, keyboard control, unsaved markers and shaded views of the page.

import assert from "node:assert/strict";
import { test } from "node:test";
import { TuningHarness, createTga, readFixture } from "./harness.mjs";

const ALBEDO = readFixture("bricks_albedo.png");

/**
 * @param {TuningHarness} harness
 * @returns {Promise<{left: number, top: number, width: number}>} The image's position on the canvas.
 */
function readImageBounds(harness) {
  return harness.page.$eval("#view", (canvas) => {
    const context = canvas.getContext("2d");
    const readAlphas = (...rectangle) => context.getImageData(...rectangle).data.filter((_, index) => index % 4 === 3);
    const row = readAlphas(0, canvas.height >> 1, canvas.width, 1);
    const column = readAlphas((canvas.width >> 1) + 100, 0, 1, canvas.height);
    return { left: row.indexOf(255), top: column.indexOf(255), width: row.lastIndexOf(255) - row.indexOf(255) + 1 };
  });
}

/**
 * Reads the vertical center line of the image, with the wipe at `wipe`.
 * @param {TuningHarness} harness
 * @param {"0" | "1"} wipe "0" shows only the result, and "1" only the source.
 * @returns {Promise<number[][]>} RGBA pixels, from the top.
 */
async function readCenterColumn(harness, wipe) {
  await harness.page.fill("#wipe", wipe);
  return harness.page.$eval("#view", (canvas) => {
    const { data } = canvas.getContext("2d").getImageData(canvas.width >> 1, 0, 1, canvas.height);
    const pixels = Array.from({ length: canvas.height }, (_, y) => Array.from(data.subarray(4 * y, 4 * y + 4)));
    return pixels.filter((pixel) => pixel[3] === 255);
  });
}

test("Save and a long message are in view in a 1366x625 window", async (context) => {
  const name = `b/${"long_name_".repeat(20)}.png`;
  const harness = await TuningHarness.open(context, { "a.png": ALBEDO, [name]: "not an image" });
  const { page } = harness;
  const assertInView = async () => {
    for (const id of ["save", "revert", "status"]) {
      const { x, y, width, height } = await page.locator(`#${id}`).boundingBox();
      assert.ok(x >= 0 && y >= 0 && height > 0 && x + width <= 1366 && y + height <= 625, id);
    }
    assert.equal(await page.evaluate(() => document.documentElement.scrollHeight), 625);
  };
  await page.fill("#quality", "20");
  await harness.saveChanges();
  await assertInView();
  await page.selectOption("#image", { label: name });
  await harness.waitForText("#status.error", "not a PNG");
  await assertInView();
});

test("the keyboard reaches the view, zooms and pans", async (context) => {
  const harness = await TuningHarness.open(context, { "a.png": ALBEDO });
  const { keyboard } = harness.page;
  await harness.page.focus("#actual");
  await keyboard.press("Enter");
  await keyboard.press("Tab");
  const pressKeys = async (...keys) => {
    for (const key of keys) await keyboard.press(key);
    return readImageBounds(harness);
  };
  const start = await pressKeys();
  assert.equal(start.width, 256);
  assert.deepEqual(await pressKeys("ArrowLeft", "ArrowDown"), { left: start.left + 48, top: start.top - 48, width: 256 });
  assert.deepEqual(await pressKeys("ArrowRight", "ArrowUp"), start);
  assert.equal((await pressKeys("+", "+")).width, 512);
  assert.equal((await pressKeys("-", "-", "-", "-")).width, 128);
  assert.ok((await pressKeys("0")).width > 400);
  assert.deepEqual(await pressKeys("1"), start);
});

test("images with unsaved changes are marked until saved or reverted", async (context) => {
  const harness = await TuningHarness.open(context, { "a.png": ALBEDO, "b.png": ALBEDO });
  const { page } = harness;
  await page.fill("#quality", "20");
  await page.selectOption("#image", { index: 1 });
  assert.deepEqual(await harness.readImageList(), ["● a.png", "b.png"]);
  await page.fill("#quality", "30");
  assert.match(await page.textContent("#unsaved"), /2 images/);
  await harness.saveChanges();
  assert.deepEqual(await harness.readImageList(), ["● a.png", "b.png"]);

  await page.selectOption("#image", { index: 0 });
  await harness.waitForText("#quality-text", "20");
  await page.click("#revert");
  assert.deepEqual(await harness.readImageList(), ["a.png", "b.png"]);
  assert.equal(await page.textContent("#unsaved"), "");
});

test("a cutout is alpha-tested at its cutoff", async (context) => {
  const alphaRamp = createTga(256, (_, y) => [255, 0, 0, y]);
  const config = "[defaults]\nalpha-cutoff = 0.25\nquality = 75\n";
  const harness = await TuningHarness.open(context, { "a_albedo.tga": alphaRamp, "mipwave.toml": config });
  await harness.page.click("#actual");
  const isBackground = ([red, green]) => red === green;
  for (const wipe of ["0", "1"]) {
    const drawnPixels = (await readCenterColumn(harness, wipe)).filter((pixel) => !isBackground(pixel));
    assert.equal(drawnPixels.length, 192);
    assert.ok(drawnPixels.every(([red, green]) => red > 245 && green < 10), "no pixel is blended");
  }
  await harness.page.selectOption("#channels", "color");
  assert.ok((await readCenterColumn(harness, "0")).some(([red, green]) => red > green && green > 50));
});

test("a normal map is lit from the chosen direction", async (context) => {
  // The upper half faces up (+Y), and the lower half down.
  const ridge = createTga(256, (_, y) => [128, y < 128 ? 204 : 51, 230, 255]);
  const harness = await TuningHarness.open(context, { "a_normal.tga": ridge });
  for (const [azimuth, expectedSign] of [["90", 1], ["270", -1]]) {
    await harness.page.fill("#light", azimuth);
    for (const wipe of ["0", "1"]) {
      const pixels = await readCenterColumn(harness, wipe);
      assert.ok(pixels.every(([red, green, blue]) => red === green && green === blue));
      assert.ok((pixels.at(50)[0] - pixels.at(-50)[0]) * expectedSign > 150);
    }
  }
  await harness.page.selectOption("#channels", "color");
  assert.deepEqual((await readCenterColumn(harness, "1")).at(50), [128, 204, 230, 255]);
});

test("every slider has a visible line of help", async (context) => {
  const { page } = await TuningHarness.open(context, { "a_normal.png": readFixture("bricks_normal.png") });
  const sliders = await page.getByRole("slider").all();
  assert.equal(sliders.length, 5);
  for (const slider of sliders) {
    const help = page.locator(`#${await slider.getAttribute("aria-describedby")}`);
    assert.ok(await help.isVisible());
    assert.match(await help.textContent(), /\w+ \w+ \w+/);
  }
});
