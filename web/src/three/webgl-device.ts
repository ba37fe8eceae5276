// Uploads through WebGL 2.

import {
  ClampToEdgeWrapping,
  LinearFilter,
  LinearMipmapLinearFilter,
  LinearMipmapNearestFilter,
  MirroredRepeatWrapping,
  NearestFilter,
  NearestMipmapLinearFilter,
  NearestMipmapNearestFilter,
  RepeatWrapping,
  type Texture,
} from "three";

import type { Capabilities, Image } from "../types.ts";
import { type Device, getTopMip, type GpuImage } from "./device.ts";

/** The renderer's record of WebGL state, which direct calls would make wrong. */
export interface WebGLStateCache {
  bindTexture(target: number, texture: WebGLTexture): void;
  pixelStorei(name: number, value: number | boolean): void;
}

const BC_EXTENSIONS = [
  "WEBGL_compressed_texture_s3tc",
  "WEBGL_compressed_texture_s3tc_srgb",
  "EXT_texture_compression_rgtc",
  "EXT_texture_compression_bptc",
];

const SAMPLER_CONSTANTS = {
  [RepeatWrapping]: "REPEAT",
  [ClampToEdgeWrapping]: "CLAMP_TO_EDGE",
  [MirroredRepeatWrapping]: "MIRRORED_REPEAT",
  [NearestFilter]: "NEAREST",
  [NearestMipmapNearestFilter]: "NEAREST_MIPMAP_NEAREST",
  [NearestMipmapLinearFilter]: "NEAREST_MIPMAP_LINEAR",
  [LinearFilter]: "LINEAR",
  [LinearMipmapNearestFilter]: "LINEAR_MIPMAP_NEAREST",
  [LinearMipmapLinearFilter]: "LINEAR_MIPMAP_LINEAR",
} as const;

export class WebGLDevice implements Device {
  readonly capabilities: Capabilities;
  readonly #gl: WebGL2RenderingContext;
  readonly #getState: () => WebGLStateCache;
  #anisotropy: { name: number; max: number } | undefined;
  /** Counts restorations, each of which invalidates all earlier images. */
  #generation = 0;

  /** @param getState Returns the current cache, as restoring a context replaces it. */
  constructor(gl: WebGL2RenderingContext, getState: () => WebGLStateCache) {
    this.#gl = gl;
    this.#getState = getState;
    this.capabilities = this.#enableExtensions();
  }

  get isLost(): boolean {
    return this.#gl.isContextLost();
  }

  onRestored(listener: () => void, signal: AbortSignal): void {
    const handleRestored = (): void => {
      this.#generation++;
      this.#enableExtensions();
      listener();
    };
    this.#gl.canvas.addEventListener("webglcontextrestored", handleRestored, { signal });
  }

  createImage(image: Image, isSrgb: boolean): GpuImage {
    const gl = this.#gl;
    const { format } = image;
    const internalFormat = (isSrgb ? format.srgb : format.linear).webgl;
    const generation = this.#generation;
    const handle = gl.createTexture();
    const bind = (): void => this.#getState().bindTexture(gl.TEXTURE_2D, handle);
    const top = getTopMip(image);
    let samplerKey = -1;
    bind();
    gl.texStorage2D(gl.TEXTURE_2D, image.mips.length, internalFormat, top.width, top.height);
    return {
      handle,
      writeRows: ({ level, y, width, height, data }) => {
        bind();
        if (format.blockDimension > 1) {
          gl.compressedTexSubImage2D(
            gl.TEXTURE_2D,
            level,
            0,
            y,
            width,
            height,
            internalFormat,
            data,
          );
          return;
        }
        const state = this.#getState();
        state.pixelStorei(gl.UNPACK_ALIGNMENT, 1);
        state.pixelStorei(gl.UNPACK_FLIP_Y_WEBGL, false);
        state.pixelStorei(gl.UNPACK_PREMULTIPLY_ALPHA_WEBGL, false);
        const channels = [gl.RED, gl.RG][format.channelCount - 1] ?? gl.RGBA;
        gl.texSubImage2D(
          gl.TEXTURE_2D,
          level,
          0,
          y,
          width,
          height,
          channels,
          gl.UNSIGNED_BYTE,
          data,
        );
      },
      setSampler: (texture) => {
        const key = computeSamplerKey(texture);
        if (key === samplerKey || generation !== this.#generation) return;
        samplerKey = key;
        bind();
        this.#applySampler(texture);
      },
      destroy: () => {
        if (generation === this.#generation) gl.deleteTexture(handle);
      },
    };
  }

  #applySampler({ wrapS, wrapT, minFilter, magFilter, anisotropy }: Texture): void {
    const gl = this.#gl;
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_S, gl[SAMPLER_CONSTANTS[wrapS]]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_WRAP_T, gl[SAMPLER_CONSTANTS[wrapT]]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MIN_FILTER, gl[SAMPLER_CONSTANTS[minFilter]]);
    gl.texParameteri(gl.TEXTURE_2D, gl.TEXTURE_MAG_FILTER, gl[SAMPLER_CONSTANTS[magFilter]]);
    if (!this.#anisotropy) return;
    // Anisotropic filtering overrides nearest filtering on some drivers.
    const value = magFilter === NearestFilter ? 1 : Math.min(anisotropy, this.#anisotropy.max);
    gl.texParameterf(gl.TEXTURE_2D, this.#anisotropy.name, Math.max(value, 1));
  }

  #enableExtensions(): Capabilities {
    const gl = this.#gl;
    const enable = (name: string): boolean => gl.getExtension(name) !== null;
    const extension = gl.getExtension("EXT_texture_filter_anisotropic");
    this.#anisotropy = extension
      ? {
          name: extension.TEXTURE_MAX_ANISOTROPY_EXT,
          max: gl.getParameter(extension.MAX_TEXTURE_MAX_ANISOTROPY_EXT),
        }
      : undefined;
    return {
      bc: BC_EXTENSIONS.every(enable),
      astc: enable("WEBGL_compressed_texture_astc"),
      etc2: enable("WEBGL_compressed_texture_etc"),
      maxDimension: gl.getParameter(gl.MAX_TEXTURE_SIZE),
    };
  }
}

/** A number that differs between samplers. three.js numbers its constants from 1000 to 1008. */
function computeSamplerKey({ wrapS, wrapT, minFilter, magFilter, anisotropy }: Texture): number {
  return (((anisotropy * 16 + wrapS) * 16 + wrapT) * 16 + minFilter) * 16 + magFilter;
}
