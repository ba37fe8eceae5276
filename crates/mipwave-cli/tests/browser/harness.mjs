// Gives each test a temporary directory, a `mipwave tune` process and a page that shows it.

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { createInterface } from "node:readline";
import { after } from "node:test";
import { launchBrowser } from "./launch.mjs";

/** The content area of a maximized browser on a 1366x768 laptop. */
const VIEWPORT = { width: 1366, height: 625 };

const browser = await launchBrowser();
after(() => browser.close());

/**
 * @param {string} name A file in the repository's `fixtures/`.
 * @returns {Buffer}
 */
export function readFixture(name) {
  return fs.readFileSync(new URL(`../../../../fixtures/${name}`, import.meta.url));
}

/**
 * Encodes a 32-bit TGA file.
 * @param {number} dimension The width and the height.
 * @param {(x: number, y: number) => number[]} getTexel Returns R, G, B and A.
 * @returns {Buffer}
 */
export function createTga(dimension, getTexel) {
  const header = Buffer.alloc(18);
  header[2] = 2; // Uncompressed true color.
  header.writeUInt16LE(dimension, 12);
  header.writeUInt16LE(dimension, 14);
  header[16] = 32; // Bits per texel.
  header[17] = 0x28; // Top-left origin, 8 alpha bits.
  const texels = Array.from({ length: dimension * dimension }, (_, index) => {
    const [red, green, blue, alpha] = getTexel(index % dimension, Math.floor(index / dimension));
    return [blue, green, red, alpha];
  });
  return Buffer.concat([header, Buffer.from(texels.flat())]);
}

export class TuningHarness {
  directory = fs.mkdtempSync(path.join(os.tmpdir(), "mipwave-"));
  /** @type {import("playwright-core").Page} */
  page;
  /** @type {import("node:child_process").ChildProcess} */
  server;

  /**
   * Opens the page on a directory, and fails the test if a script throws or opens a dialog.
   * @param {import("node:test").TestContext} context
   * @param {Record<string, string | Buffer>} files The content of each file, by relative path.
   * @returns {Promise<TuningHarness>}
   */
  static async open(context, files) {
    const harness = new TuningHarness();
    for (const [name, content] of Object.entries(files)) harness.writeFile(name, content);
    const page = await browser.newPage({ viewport: VIEWPORT });
    harness.page = page;
    const scriptErrors = [];
    page.on("pageerror", (error) => scriptErrors.push(error.message));
    page.on("dialog", (dialog) => scriptErrors.push(dialog.message()));
    context.after(async () => {
      await page.close();
      await harness.stopServer();
      fs.rmSync(harness.directory, { recursive: true });
      assert.deepEqual(scriptErrors, []);
    });
    await page.goto(await harness.startServer());
    await harness.waitForPreview();
    return harness;
  }

  /**
   * @param {string[]} flags
   * @returns {Promise<string>} The page's URL.
   */
  async startServer(...flags) {
    const stdio = ["ignore", "pipe", "ignore"];
    this.server = spawn(process.env.MIPWAVE, ["tune", "art", ...flags], { cwd: this.directory, stdio });
    for await (const line of createInterface(this.server.stdout)) return line;
    throw new Error("mipwave tune exited without printing its address");
  }

  async stopServer() {
    if (this.server.kill("SIGKILL")) await once(this.server, "exit");
  }

  /** @param {string} name */
  resolvePath(name) {
    return path.join(this.directory, "art", name);
  }

  /**
   * @param {string} name
   * @param {string | Buffer} content
   */
  writeFile(name, content) {
    fs.mkdirSync(path.dirname(this.resolvePath(name)), { recursive: true });
    fs.writeFileSync(this.resolvePath(name), content);
  }

  /**
   * Builds the directory with `mipwave encode`.
   * @param {string} outputName
   * @returns {number} The length of that output file.
   */
  measureEncodedSize(outputName) {
    execFileSync(process.env.MIPWAVE, ["encode", "art", "-o", "out"], { cwd: this.directory, stdio: "pipe" });
    return fs.statSync(path.join(this.directory, "out", outputName)).size;
  }

  /** Waits until the picture and the size belong to the current settings. */
  async waitForPreview() {
    await this.page.waitForSelector("#figures:not(.stale) #size:not(:empty)");
  }

  /**
   * @param {string} selector
   * @param {string | RegExp} text
   */
  async waitForText(selector, text) {
    await this.page.locator(selector).filter({ hasText: text }).waitFor({ state: "attached" });
  }

  /** @param {number} byteCount */
  async waitForSize(byteCount) {
    await this.page.waitForSelector(`#figures:not(.stale) #size[title="${byteCount} bytes"]`);
  }

  /** @returns {Promise<number>} The displayed file size in bytes. */
  async readSize() {
    await this.waitForPreview();
    return Number.parseInt(await this.page.getAttribute("#size", "title"), 10);
  }

  /** @returns {Promise<string>} The canvas as a data URL. */
  readCanvas() {
    return this.page.$eval("#view", (canvas) => canvas.toDataURL());
  }

  /** @returns {Promise<string[]>} */
  readImageList() {
    return this.page.locator("#image option").allTextContents();
  }

  async saveChanges() {
    await this.page.click("#save");
    await this.waitForText("#status", "Saved to");
  }
}
