// In the page: times mipwave and three's Basis transcoder from a file to every mip's blocks.

import { Decoder } from "mipwave";

import type { Model } from "../models.ts";

const BASIS_PATH = "/node_modules/three/examples/jsm/libs/basis/basis_transcoder";
const ROUNDS = 3;
/** The `TranscoderFormat` that `KTX2Loader` uses for each of mipwave's formats. */
const BASIS_FORMATS: Record<string, number> = { bc7: 7, astc: 10 };

const decoder = await Decoder.create();
const createBasis = new Function(
  `${await (await fetch(`${BASIS_PATH}.js`)).text()}; return BASIS`,
)();
const basis = await createBasis({ wasmBinary: await fetchBytes(`${BASIS_PATH}.wasm`) });
basis.initializeBasis();

async function fetchBytes(url: string): Promise<Uint8Array> {
  return (await fetch(url)).bytes();
}

/** Returns the number of texels. */
function decodeMipwave(file: Uint8Array, format: string): number {
  decoder.open(file);
  let texelCount = 0;
  for (let level = decoder.readHeader()!.prefixLengths.length - 1; level >= 0; level--) {
    const { width, height } = decoder.texture(level, format);
    texelCount += width * height;
  }
  return texelCount;
}

function transcodeBasis(file: Uint8Array, format: number): void {
  const ktx2 = new basis.KTX2File(file);
  ktx2.startTranscoding();
  for (let level = 0; level < ktx2.getLevels(); level++) {
    const blocks = new Uint8Array(ktx2.getImageTranscodedSizeInBytes(level, 0, 0, format));
    if (!ktx2.transcodeImage(blocks, level, 0, 0, format, 0, -1, -1))
      throw new Error("Basis failed");
  }
  ktx2.close();
  ktx2.delete();
}

/** The speeds of Basis and of mipwave in Mtexel/s, from each texture's best of `ROUNDS`. */
export async function measureSpeeds(model: Model, format: string): Promise<[number, number]> {
  const totals = { texelCount: 0, basisMs: 0, mipwaveMs: 0 };
  for (const texture of model.textures) {
    const ktx2 = await fetchBytes(`/assets/${texture.ktx2}`);
    const mwt = await fetchBytes(`/assets/${texture.mwt}`);
    const best = { texelCount: 0, basisMs: Infinity, mipwaveMs: Infinity };
    for (let round = 0; round < ROUNDS; round++) {
      const startTime = performance.now();
      transcodeBasis(ktx2, BASIS_FORMATS[format]!);
      const middleTime = performance.now();
      best.texelCount = decodeMipwave(mwt, format);
      best.basisMs = Math.min(best.basisMs, middleTime - startTime);
      best.mipwaveMs = Math.min(best.mipwaveMs, performance.now() - middleTime);
    }
    for (const key of ["texelCount", "basisMs", "mipwaveMs"] as const) totals[key] += best[key];
  }
  return [totals.texelCount / totals.basisMs / 1e3, totals.texelCount / totals.mipwaveMs / 1e3];
}
