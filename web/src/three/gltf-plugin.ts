// Loads the textures of the glTF extension `MIPWAVE_texture`.

import type { Texture } from "three";
import type { GLTFLoaderPlugin, GLTFParser } from "three/addons/loaders/GLTFLoader.js";

import { MipwaveLoader } from "./loader.ts";
import type { Mipwave } from "./mipwave.ts";

const EXTENSION_NAME = "MIPWAVE_texture";
const ALTERNATIVE_EXTENSIONS = ["KHR_texture_basisu", "EXT_texture_webp", "EXT_texture_avif"];
/** The slots of a material for which three.js takes fewer channels than R, G and B. */
const NARROW_SLOTS = new Set(["normalTexture", "occlusionTexture"]);

interface TextureDefinition {
  source?: number;
  sampler?: number;
  extensions?: { [EXTENSION_NAME]?: { source: number } };
}

export class GltfPlugin implements GLTFLoaderPlugin {
  readonly name = EXTENSION_NAME;
  readonly #mipwave: Mipwave;
  readonly #parser: GLTFParser;
  #rgbImageIndices: Set<number | undefined> | undefined;
  /** The sampler that each image was last loaded with. */
  readonly #samplersByImage = new Map<number, number | undefined>();

  constructor(mipwave: Mipwave, parser: GLTFParser) {
    this.#mipwave = mipwave;
    this.#parser = parser;
  }

  /** Removes the alternatives to this extension, as `GLTFLoader` asks its own plugins first. */
  beforeRoot(): null {
    for (const { extensions } of (this.#parser.json.textures ?? []) as TextureDefinition[]) {
      if (!extensions?.[EXTENSION_NAME]) continue;
      for (const name of ALTERNATIVE_EXTENSIONS) Reflect.deleteProperty(extensions, name);
    }
    return null;
  }

  loadTexture(textureIndex: number): Promise<Texture> | null {
    const imageIndex = this.#getImageIndex(textureIndex);
    return imageIndex === undefined ? null : this.#loadImage(textureIndex, imageIndex);
  }

  async #loadImage(textureIndex: number, imageIndex: number): Promise<Texture> {
    const parser = this.#parser;
    const { sampler, source }: TextureDefinition = parser.json.textures[textureIndex];
    if (!parser.json.images?.[imageIndex]) {
      throw new Error(
        `${EXTENSION_NAME} of texture ${textureIndex}: there is no image ${imageIndex}`,
      );
    }
    // `GLTFLoader` would clone the image for a second sampler, but in WebGL clones share theirs.
    if (this.#samplersByImage.get(imageIndex) !== sampler) {
      delete (parser as GLTFParser & { sourceCache: Record<number, unknown> }).sourceCache[
        imageIndex
      ];
    }
    this.#samplersByImage.set(imageIndex, sampler);

    const loader = new ReportingLoader(this.#mipwave, parser.options.manager);
    loader.samplesRgb = this.#getRgbImageIndices().has(imageIndex);
    loader.setRequestHeader(parser.options.requestHeader ?? {});
    loader.setWithCredentials(parser.options.crossOrigin === "use-credentials");
    const texture: Texture | null = await parser.loadTextureImage(textureIndex, imageIndex, loader);
    if (texture) {
      texture.generateMipmaps = false;
      return texture;
    }
    if (source === undefined) throw loader.error ?? new Error(`cannot load image ${imageIndex}`);
    if (loader.error) this.#mipwave.onError(loader.error);
    return parser.loadTexture(textureIndex);
  }

  #getImageIndex(textureIndex: number): number | undefined {
    const definition: TextureDefinition | undefined = this.#parser.json.textures?.[textureIndex];
    return definition?.extensions?.[EXTENSION_NAME]?.source;
  }

  /** The images that a material uses in a slot outside `NARROW_SLOTS`. */
  #getRgbImageIndices(): Set<number | undefined> {
    if (this.#rgbImageIndices) return this.#rgbImageIndices;
    const indices = new Set<number | undefined>();
    const visit = (value: unknown): void => {
      if (typeof value !== "object" || value === null) return;
      if ("index" in value) indices.add(this.#getImageIndex(Number(value.index)));
      for (const [key, child] of Object.entries(value)) if (!NARROW_SLOTS.has(key)) visit(child);
    };
    visit(this.#parser.json.materials);
    return (this.#rgbImageIndices = indices);
  }
}

/** Keeps the error that `GLTFLoader` discards, and frees the texture that it belongs to. */
class ReportingLoader extends MipwaveLoader {
  error: Error | undefined;

  override load(...[url, onLoad, onProgress, onError]: Parameters<MipwaveLoader["load"]>) {
    const texture = super.load(url, onLoad, onProgress, (error) => {
      this.error = error as Error;
      texture.dispose();
      onError?.(error);
    });
    return texture;
  }
}
