// The packed tarball, installed in a new Vite project outside the repository.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import type { Page } from "playwright-core";
import { build, createServer, preview } from "vite";

import { assetDirectory, testInPage } from "./support/harness.ts";
import { PACKAGE_DIRECTORY } from "./support/server.ts";

const root = join(assetDirectory, "project");
const config = { root, logLevel: "error" } as const;
const address = { host: "127.0.0.1", port: 0 };

function run(cwd: string, program: string, ...args: string[]): string {
  return execFileSync(program, args, { cwd, encoding: "utf8" }).trim();
}

cpSync(join(import.meta.dirname, "vite-project"), root, { recursive: true });
cpSync(join(assetDirectory, "converted"), join(root, "public"), { recursive: true });
writeFileSync(join(root, "package.json"), JSON.stringify({ private: true, type: "module" }));
const { devDependencies } = JSON.parse(
  readFileSync(join(PACKAGE_DIRECTORY, "package.json"), "utf8"),
);
const peers = ["three", "@types/three"].map((name) => `${name}@${devDependencies[name]}`);
const tarball = run(PACKAGE_DIRECTORY, "npm", "pack", "--silent", "--pack-destination", root);
run(
  root,
  "npm",
  "install",
  "--prefer-offline",
  "--no-audit",
  "--no-fund",
  `./${tarball}`,
  ...peers,
);

async function assertShowsWall(page: Page, url: string): Promise<void> {
  await page.goto(url);
  const result = await page
    .locator("body[data-result]")
    .getAttribute("data-result", { timeout: 0 });
  const { isSharp, textureCount } = JSON.parse(result!);
  assert.deepEqual([isSharp, textureCount], [true, 3]);
  const colorCount = await page.evaluate(() => {
    const context = new OffscreenCanvas(256, 256).getContext("2d")!;
    context.drawImage(document.querySelector("canvas")!, 0, 0);
    return new Set(new Uint32Array(context.getImageData(0, 0, 256, 256).data.buffer)).size;
  });
  assert(colorCount > 1000, `the frame has ${colorCount} colors`);
}

test("its declarations type-check a page", () => {
  const tsc = join(PACKAGE_DIRECTORY, "node_modules/.bin/tsc");
  const flags = ["--noEmit", "--strict", "--module", "preserve", "--target", "es2025"];
  assert.equal(run(root, tsc, ...flags, "main.ts"), "");
});

testInPage("Vite's development server shows a model", async (page) => {
  const server = await (await createServer({ ...config, server: address })).listen();
  await assertShowsWall(page, server.resolvedUrls!.local[0]!).finally(() => server.close());
});

testInPage("Vite's production build shows a model", async (page) => {
  await build(config);
  const server = await preview({ ...config, preview: address });
  await assertShowsWall(page, server.resolvedUrls!.local[0]!).finally(() => server.close());
});
