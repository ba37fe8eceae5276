// Compares mipwave with KTX2 and with the original images in Chromium, and prints Markdown tables.
// `cargo xtask bench web` runs it. Usage: node main.ts MODEL_DIRECTORY WORK_DIRECTORY [REPORT]...

import { globSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";

import { launchBrowser } from "../test/support/browser.ts";
import { sendReply, startServer } from "../test/support/server.ts";
import { Link } from "./link.ts";
import { prepareModel, type Variant } from "./models.ts";
import type { LoadResult } from "./page/load.ts";

const MEGABITS_PER_SECOND = 10;
const LATENCY_MS = 40;
const VARIANT_LABELS = ["PNG and JPEG", "KTX2", "mipwave"];
const REPORTS = { ready: reportReady, drawn: reportDrawn, speed: reportSpeed, leaks: reportLeaks };

const [modelDirectory = "", workDirectory = "", ...reportNames] = process.argv.slice(2);
const paths = globSync("*.glb", { cwd: modelDirectory }).toSorted();
if (paths.length === 0) throw new Error(`${modelDirectory} holds no .glb files`);
const models = paths.map((path) => prepareModel(join(modelDirectory, path), workDirectory));
const server = await startServer(workDirectory);
const browser = await launchBrowser();

type Row = [label: string, ...values: number[]];

/** Prints `rows`, and below them their geometric means if `hasMean`. */
function printTable(columns: string[], rows: Row[], hasMean = false): void {
  const computeMean = (column: number): number =>
    Math.exp(rows.reduce((sum, row) => sum + Math.log(Number(row[column])), 0) / rows.length);
  const means = columns.slice(1).map((_, index) => computeMean(index + 1));
  console.log(`\n| ${columns.join(" | ")} |\n|---|${"--:|".repeat(columns.length - 1)}`);
  for (const [label, ...values] of hasMean
    ? [...rows, ["Geometric mean", ...means] as Row]
    : rows) {
    const cells = values.map((value) => (Number.isInteger(value) ? value : value.toFixed(2)));
    console.log(`| ${label} | ${cells.join(" | ")} |`);
  }
}

/** Runs `work` in a new page with an empty cache. */
async function withPage<Result>(work: (page: Page) => Promise<Result>): Promise<Result> {
  const page = await browser.newPage();
  server.respond = sendReply;
  await page.goto(server.origin);
  return work(page).finally(() => page.close());
}

interface Load extends LoadResult {
  link: Link;
  /** `mainThreadMs` by the thread's CPU clock, which omits the time that it is preempted or blocked. */
  cpuMs: number[];
}

/** Adds up the CPU time between the marks `start` and `end`, for each `frame`. */
function parseCpuTimes(trace: Buffer): number[] {
  const events: { name: string; ts: number; tts: number }[] = JSON.parse(`${trace}`).traceEvents;
  const times = [];
  let microseconds = 0;
  for (const { name, tts } of events.toSorted((left, right) => left.ts - right.ts)) {
    if (name === "start") microseconds -= tts;
    if (name === "end") microseconds += tts;
    if (name !== "frame") continue;
    times.push(microseconds / 1e3);
    microseconds = 0;
  }
  return [...times, microseconds / 1e3];
}

function timeLoad(name: string, variant: Variant, isDrawn: boolean): Promise<Load> {
  return withPage(async (page) => {
    const module = await page.evaluateHandle(() => import("/bench/page/load.ts"));
    const link = new Link(MEGABITS_PER_SECOND, LATENCY_MS);
    server.respond = (reply, response) => void link.send(reply, response);
    await browser.startTracing(page, { categories: ["blink.user_timing"] });
    const result = await module.evaluate(
      ({ loadModel }, args) => loadModel(...args),
      [name, variant, isDrawn],
    );
    return { ...result, link, cpuMs: parseCpuTimes(await browser.stopTracing()) };
  });
}

/** Loads every variant of every model, and prints the times of their frames. */
async function compareLoads(state: "ready" | "drawn") {
  const results = [];
  for (const { name } of models) {
    const load = (variant: Variant) => timeLoad(name, variant, state === "drawn");
    results.push({
      name,
      original: await load("original"),
      ktx2: await load("ktx2"),
      mipwave: await load("mipwave"),
    });
  }
  for (const [title, key] of [
    ["First frame", "firstFrameMs"],
    ["Sharp frame", "sharpFrameMs"],
  ] as const) {
    const rows = results.map(({ name, original, ktx2, mipwave }): Row => [
      name,
      ...[original, ktx2, mipwave].map((load) => load[key] / 1e3),
      ktx2[key] / mipwave[key],
    ]);
    printTable([`${title} ${state}, s`, ...VARIANT_LABELS, "Ratio"], rows, true);
  }
  return results;
}

function measurePsnr(referencePng: string, png: string): Promise<number> {
  const compare = async (images: string[]): Promise<number> => {
    const { measurePsnr, readFrame } = await import("/test/support/frames.ts");
    const decode = (image: string) => createImageBitmap(new Blob([Uint8Array.fromBase64(image)]));
    return measurePsnr(...(await Promise.all(images.map(decode))).map(readFrame));
  };
  return withPage((page) => page.evaluate(compare, [referencePng, png]));
}

/** The time until a frame can be drawn, which does not depend on the GPU. */
async function reportReady(): Promise<void> {
  const results = await compareLoads("ready");
  const rows = results.map(({ name, original, ktx2, mipwave }): Row => [
    name,
    ...[original, ktx2, mipwave].map(({ link }) => link.sentBytes / 1e6),
    mipwave.link.requestCount,
  ]);
  printTable(["Downloaded, MB", ...VARIANT_LABELS, "Requests"], rows);
  const summarize = (label: string, key: "cpuMs" | "mainThreadMs"): Row => {
    const times = results
      .flatMap(({ mipwave }) => mipwave[key])
      .toSorted((left, right) => left - right);
    const getPercentile = (share: number): number => times[Math.ceil(share * times.length) - 1]!;
    return [label, times.length, ...[0.5, 0.9, 0.99, 1].map(getPercentile)];
  };
  printTable(
    ["Main thread, ms", "Frames", "Median", "90%", "99%", "Worst"],
    [summarize("CPU time", "cpuMs"), summarize("Elapsed time", "mainThreadMs")],
  );
}

/** The time until a frame's pixels are read back. The frames are saved in the work directory. */
async function reportDrawn(): Promise<void> {
  const rows: Row[] = [];
  mkdirSync(join(workDirectory, "frames"), { recursive: true });
  for (const { name, ...loads } of await compareLoads("drawn")) {
    for (const [variant, { images }] of Object.entries(loads)) {
      for (const [index, image] of images.entries()) {
        writeFileSync(
          join(workDirectory, `frames/${name}-${variant}-${index}.png`),
          image,
          "base64",
        );
      }
    }
    const compare = ({ images }: Load) => measurePsnr(loads.original.images[0]!, images.at(-1)!);
    rows.push([name, await compare(loads.ktx2), await compare(loads.mipwave)]);
  }
  printTable(["PSNR of the sharp frame, dB", "KTX2", "mipwave"], rows, true);
}

async function reportSpeed(): Promise<void> {
  for (const format of ["bc7", "astc"]) {
    const rows: Row[] = [];
    await withPage(async (page) => {
      const module = await page.evaluateHandle(() => import("/bench/page/transcode.ts"));
      for (const model of models) {
        const [basis, mipwave] = await module.evaluate(
          ({ measureSpeeds }, args) => measureSpeeds(...args),
          [model, format],
        );
        rows.push([model.name, basis, mipwave, mipwave / basis]);
      }
    });
    printTable(
      [`File to ${format.toUpperCase()}, Mtexel/s`, "KTX2", "mipwave", "Ratio"],
      rows,
      true,
    );
  }
}

async function reportLeaks(): Promise<void> {
  const rows: Row[] = [];
  await withPage(async (page) => {
    const module = await page.evaluateHandle(() => import("/bench/page/leaks.ts"));
    const session = await page.context().newCDPSession(page);
    const names = models.map(({ name }) => name);
    let totalCount = 0;
    for (const loadCount of [20, 100, 100, 100]) {
      const left = await module.evaluate(
        ({ cycleModels }, args) => cycleModels(...args),
        [names, loadCount],
      );
      await page.evaluate("gc({ execution: 'async' }).then(() => gc({ execution: 'async' }))");
      const { usedSize, backingStorageSize } = await session.send("Runtime.getHeapUsage");
      const megabytes = [usedSize, backingStorageSize, left.wasmMemoryBytes].map(
        (bytes) => bytes / 1e6,
      );
      totalCount += loadCount;
      rows.push([`${totalCount}`, left.textureCount, left.glTextureCount, ...megabytes]);
    }
  });
  const sizes = ["Heap, MB", "Array buffers, MB", "WebAssembly memory, MB"];
  printTable(["After loads and disposals", "Streams", "WebGL textures", ...sizes], rows);
}

try {
  console.log(
    `Chromium ${browser.version()}, ${MEGABITS_PER_SECOND} Mbit/s, ${LATENCY_MS} ms a round trip.`,
  );
  for (const [name, report] of Object.entries(REPORTS)) {
    if (reportNames.length === 0 || reportNames.includes(name)) await report();
  }
} finally {
  await browser.close();
  server.close();
}
