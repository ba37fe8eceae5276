// Writes each model in three variants: with its original images, with KTX2, and with mipwave.

import { execFileSync } from "node:child_process";
import { hash } from "node:crypto";
import { copyFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";

import { runMipwave } from "../test/support/assets.ts";

export type Variant = "original" | "ktx2" | "mipwave";

export interface Model {
  name: string;
  /** The paths of each texture's files, relative to the output directory. */
  textures: { ktx2: string; mwt: string }[];
}

/** The slots of a material that hold sRGB color. */
const COLOR_SLOTS = /^(emissive|\w+Color)Texture$/;

/** Writes `VARIANT/NAME.glb` under `outputDirectory`. KTX2 files of earlier runs are reused. */
export function prepareModel(path: string, outputDirectory: string): Model {
  const fileName = basename(path);
  const locate = (...parts: string[]): string => join(outputDirectory, ...parts);
  for (const variant of ["original", "ktx2"]) mkdirSync(locate(variant), { recursive: true });
  copyFileSync(path, locate("original", fileName));
  runMipwave("encode", path, "-o", locate("mipwave"));

  // The KTX2 variant has the converted model's structure, so its textures download in parallel.
  const original = readGlb(path);
  const { json, binaryChunk } = readGlb(locate("mipwave", fileName));
  const colorTextures = findColorTextures(json.materials);
  const textures = new Map<number, Model["textures"][number]>();
  for (const [index, texture] of json.textures.entries()) {
    const { source } = texture.extensions.MIPWAVE_texture;
    texture.extensions = { KHR_texture_basisu: { source } };
    if (textures.has(source)) continue;
    const { bufferView } = original.json.images[original.json.textures[index].source];
    const { byteOffset = 0, byteLength } = original.json.bufferViews[bufferView];
    const image = original.binaryChunk.subarray(8 + byteOffset, 8 + byteOffset + byteLength);
    const uri = encodeKtx2(image, colorTextures.has(index), locate("ktx2"));
    textures.set(source, { ktx2: `ktx2/${uri}`, mwt: `mipwave/${json.images[source].uri}` });
    json.images[source] = { uri };
  }
  json.extensionsUsed.push("KHR_texture_basisu");
  writeGlb(locate("ktx2", fileName), json, binaryChunk);
  return { name: basename(path, ".glb"), textures: [...textures.values()] };
}

function encodeKtx2(image: Buffer, isSrgb: boolean, directory: string): string {
  const transfer = isSrgb ? "srgb" : "linear";
  const name = `${hash("sha256", image).slice(0, 16)}-${transfer}.ktx2`;
  if (!existsSync(join(directory, name))) {
    const input = join(directory, "input");
    writeFileSync(input, image);
    execFileSync(process.env.KTX2_ENCODER!, [input, join(directory, name), transfer]);
    rmSync(input);
  }
  return name;
}

function findColorTextures(materials: unknown): Set<number> {
  const indices = new Set<number>();
  JSON.stringify(materials, (key, value) => {
    if (COLOR_SLOTS.test(key)) indices.add(value.index);
    return value;
  });
  return indices;
}

/** `binaryChunk` includes its 8-byte header. */
function readGlb(path: string): { json: any; binaryChunk: Buffer } {
  const file = readFileSync(path);
  const jsonEnd = 20 + file.readUInt32LE(12);
  return { json: JSON.parse(`${file.subarray(20, jsonEnd)}`), binaryChunk: file.subarray(jsonEnd) };
}

function writeGlb(path: string, json: unknown, binaryChunk: Buffer): void {
  const text = Buffer.from(JSON.stringify(json));
  const padded = Buffer.concat([text, Buffer.alloc(-text.length & 3, " ")]);
  const header = Buffer.from("glTF............JSON");
  header.writeUInt32LE(2, 4);
  header.writeUInt32LE(header.length + padded.length + binaryChunk.length, 8);
  header.writeUInt32LE(padded.length, 12);
  writeFileSync(path, Buffer.concat([header, padded, binaryChunk]));
}
