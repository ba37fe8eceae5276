// Writes test images and a model, and encodes them with the command that MIPWAVE names.

import { execFileSync } from "node:child_process";
import { mkdtempSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { crc32, deflateSync } from "node:zlib";

import { writeWall } from "./wall.ts";

const IMAGES = [
  ["large", 1024, 1024],
  ["medium", 512, 384],
  ["odd", 200, 120],
] as const;

export function runMipwave(...args: string[]): void {
  if (!process.env.MIPWAVE) throw new Error("MIPWAVE is not set; run `cargo xtask web`");
  execFileSync(process.env.MIPWAVE, args, { stdio: "pipe" });
}

/**
 * Creates a directory with `IMAGES` as PNG and `.mwt`, and with
 * `wall.gltf` in `original/` and `converted/`.
 */
export function createAssets(): string {
  const directory = mkdtempSync(join(tmpdir(), "mipwave-web-"));
  for (const [name, width, height] of IMAGES) {
    const png = join(directory, `${name}.png`);
    writeFileSync(png, encodePattern(width, height));
    runMipwave("encode", png, "-o", join(directory, `${name}.mwt`), "--kind", "color");
  }
  writeWall(join(directory, "original"));
  runMipwave("encode", join(directory, "original"), "-o", join(directory, "converted"));
  return directory;
}

/** A PNG with a gradient that shows its orientation, and detail at every scale. */
function encodePattern(width: number, height: number): Buffer {
  const rowBytes = 1 + 3 * width;
  const rows = Buffer.alloc(rowBytes * height);
  for (let y = 0; y < height; y++) {
    for (let x = 0; x < width; x++) {
      const detail = 25 * Math.sin((x * x + 2 * y * y) / 1500) + 25 * (((x >> 3) ^ (y >> 3)) & 1);
      const color = [40 + (150 * x) / width, 40 + (150 * y) / height, 90];
      rows.set(
        color.map((value) => value + detail),
        y * rowBytes + 1 + 3 * x,
      );
    }
  }
  const header = Buffer.concat([toBigEndian(width), toBigEndian(height), Buffer.of(8, 2, 0, 0, 0)]);
  return Buffer.concat([
    Buffer.from("\x89PNG\r\n\x1a\n", "latin1"),
    encodeChunk("IHDR", header),
    encodeChunk("IDAT", deflateSync(rows)),
    encodeChunk("IEND", Buffer.alloc(0)),
  ]);
}

function encodeChunk(type: string, data: Buffer): Buffer {
  const body = Buffer.concat([Buffer.from(type), data]);
  return Buffer.concat([toBigEndian(data.length), body, toBigEndian(crc32(body))]);
}

function toBigEndian(value: number): Buffer {
  const bytes = Buffer.alloc(4);
  bytes.writeUInt32BE(value);
  return bytes;
}
