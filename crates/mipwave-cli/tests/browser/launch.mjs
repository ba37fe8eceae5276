// MIPWAVE names the command. CHROMIUM names the browser, if that is not `chromium` on the PATH.

import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import path from "node:path";
import { chromium } from "playwright-core";

export function launchBrowser() {
  const onPath = process.env.PATH.split(path.delimiter).map((bin) => path.join(bin, "chromium"));
  return chromium.launch({ executablePath: process.env.CHROMIUM ?? onPath.find(fs.existsSync) });
}

/**
 * Starts `mipwave tune` and a blank page, and gives the address to visit.
 * @param {string} folder
 */
export async function launch(folder) {
  const browser = await launchBrowser();
  const server = spawn(process.env.MIPWAVE, ["tune", folder]);
  const [line] = await once(server.stdout, "data");
  const close = () => browser.close().finally(() => server.kill());
  return { page: await browser.newPage(), address: `${line}`.trim(), close };
}
