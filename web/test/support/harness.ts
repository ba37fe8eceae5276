// One browser and one set of assets for a test file, and a new server and page for each test.

import assert from "node:assert/strict";
import { rmSync } from "node:fs";
import { after, test } from "node:test";
import type { Page } from "playwright-core";

import { createAssets } from "./assets.ts";
import { launchBrowser } from "./browser.ts";
import { type Server, startServer } from "./server.ts";

const TIMEOUT_MS = 120_000;

export const assetDirectory = createAssets();
const browser = await launchBrowser();

after(async () => {
  await browser.close();
  rmSync(assetDirectory, { recursive: true });
});

/** Defines a test on a blank page. It fails on an uncaught error or a graphics API's warning. */
export function testInPage(name: string, run: (page: Page, server: Server) => Promise<void>): void {
  test(name, { timeout: TIMEOUT_MS }, async (context) => {
    const server = await startServer(assetDirectory);
    const page = await browser.newPage();
    context.after(() => page.close().finally(server.close));
    const problems: string[] = [];
    page.on("pageerror", (error) => problems.push(error.message));
    page.on("console", (message) => {
      if (/INVALID_|Invalid|destroyed/.test(message.text())) problems.push(message.text());
    });
    await page.goto(server.origin);
    await run(page, server);
    assert.deepEqual(problems, []);
  });
}
