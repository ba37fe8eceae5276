// Times the sliders of `mipwave tune` on a folder's 1024x1024 images: `cargo xtask bench slider --corpus CORPUS`.

import { launch } from "./launch.mjs";

/** Each move is to a value that no cache holds. */
const MOVES = { quality: [50, 60, 70, 80, 90], threshold: [10, 20, 30, 40, 50], palette: [5, 7, 9, 11, 13] };

/**
 * In the page: the milliseconds from a control's change until its picture is painted.
 * @param {[string, number]} move
 * @returns {Promise<number>}
 */
const change = ([id, value]) =>
  new Promise((resolve) => {
    const start = performance.now();
    const observer = new MutationObserver(() => {
      // The size is empty while another image loads.
      if (!document.getElementById("size").textContent) return;
      observer.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - start)));
    });
    observer.observe(document.getElementById("size"), { childList: true });
    const control = Object.assign(document.getElementById(id), { value });
    control.dispatchEvent(new Event(id === "image" ? "change" : "input"));
  });

const { page, address, close } = await launch(process.argv[2]);
try {
  await page.goto(address);
  await page.waitForSelector("#plot:not(.stale) polyline", { state: "attached" });
  console.log(`| Slider, ms | ${Object.keys(MOVES).join(" | ")} |\n|---|--:|--:|--:|`);
  for (const [image, name] of (await page.locator("#image option").allTextContents()).entries()) {
    await page.evaluate(change, ["image", image]);
    if (!(await page.textContent("#usage")).startsWith("1024×1024")) continue;
    const medians = [];
    for (const [slider, values] of Object.entries(MOVES)) {
      const times = [];
      for (const value of values) times.push(await page.evaluate(change, [slider, value]));
      medians.push(times.sort((a, b) => a - b)[times.length >> 1].toFixed(0));
      await page.click("#revert");
      await page.waitForSelector("#plot:not(.stale) polyline", { state: "attached" });
    }
    console.log(`| ${name} | ${medians.join(" | ")} |`);
  }
} finally {
  await close();
}
