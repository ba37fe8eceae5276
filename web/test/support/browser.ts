// Starts Chromium. CHROMIUM names it, if it is not `chromium` on the PATH.

import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { type Browser, chromium } from "playwright-core";

/** WebGL and WebGPU on the software renderer, `gc()` in pages, and no background traffic. */
const FLAGS = [
  "--enable-unsafe-webgpu",
  "--enable-features=Vulkan",
  "--use-vulkan=swiftshader",
  "--use-webgpu-adapter=swiftshader",
  "--use-angle=swiftshader",
  "--enable-unsafe-swiftshader",
  "--js-flags=--expose-gc",
  "--disable-quic",
];

export function launchBrowser(): Promise<Browser> {
  const candidates = (process.env.PATH ?? "").split(delimiter).map((bin) => join(bin, "chromium"));
  const executablePath = process.env.CHROMIUM ?? candidates.find(existsSync);
  return chromium.launch({ executablePath, args: FLAGS });
}
