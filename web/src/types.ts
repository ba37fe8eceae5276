// The plain objects that the WebAssembly module returns, and the options that it takes.

/** The header of a `.mwt` or `.mwh` file. */
export interface Header {
  /** What the file holds. Only `color` is sampled as sRGB. */
  readonly kind: "color" | "data" | "normal" | "heightmap";
  /** The version of the file format. */
  readonly version: number;
  readonly width: number;
  readonly height: number;
  /** The number of channels in the source image, or 1 for a heightmap. */
  readonly channelCount: number;
  /** Whether the texture tiles. */
  readonly wraps: boolean;
  /** For each mip level, from 0 on, the length of the start of the file that decodes it. */
  readonly prefixLengths: readonly number[];
}

/** One mip, tightly packed, with its top row first. */
export interface Mip<Data = Uint8Array<ArrayBuffer>> {
  readonly width: number;
  readonly height: number;
  readonly data: Data;
}

/** The identifiers of a texel layout and transfer function. */
export interface FormatIdentifiers {
  /** The internal format for `texStorage2D`. */
  readonly webgl: number;
  /** The `GPUTextureFormat`. */
  readonly webgpu: string;
}

/** A texel layout. */
export interface Format {
  /** The name that `mipwave decode --format` takes, such as `bc7`. */
  readonly name: string;
  readonly channelCount: number;
  /** The width and height of a block in texels: 1 for an uncompressed format. */
  readonly blockDimension: number;
  readonly blockBytes: number;
  readonly linear: FormatIdentifiers;
  /** The same as `linear` for a format of one or two channels. */
  readonly srgb: FormatIdentifiers;
}

/** The content of one GPU texture. */
export interface Image {
  /** The level of `mips[0]` in the file. */
  readonly level: number;
  readonly format: Format;
  /** The mips from `level` down to 1x1. */
  readonly mips: readonly Mip[];
}

/** What a GPU samples. */
export interface Capabilities {
  /** BC1 to BC7. */
  readonly bc: boolean;
  readonly astc: boolean;
  /** ETC2 and EAC. */
  readonly etc2: boolean;
  /** The largest width and height of a texture. */
  readonly maxDimension: number;
}

/** The options of one streamed texture. */
export interface TextureOptions {
  /**
   * Whether the shader reads R, G and B. If not, gray data may come in R alone, and a normal map in
   * R and G.
   */
  readonly samplesRgb?: boolean;
  readonly headers?: Record<string, string>;
  readonly credentials?: RequestCredentials;
}
