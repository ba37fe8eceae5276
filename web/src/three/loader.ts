// Loads a `.mwt` file as a texture, with the interface of three's loaders.

import { Loader, type LoadingManager } from "three";

import type { Mipwave } from "./mipwave.ts";
import type { MipwaveTexture } from "./texture.ts";

export class MipwaveLoader extends Loader<MipwaveTexture> {
  /**
   * Whether every texture holds R, G and B, as three.js reads roughness and alpha maps from G. If
   * `false`, gray data may come in R alone and a normal map in R and G, as suits `aoMap` and
   * `normalMap`; these must have loaded before their material first renders.
   */
  samplesRgb = true;
  readonly #mipwave: Mipwave;

  constructor(mipwave: Mipwave, manager?: LoadingManager) {
    super(manager);
    this.#mipwave = mipwave;
  }

  /** Returns the texture at once. It is gray until `onLoad`, when it has its mips up to 16x16. */
  override load(
    url: string,
    onLoad?: (texture: MipwaveTexture) => void,
    _onProgress?: unknown,
    onError?: (error: unknown) => void,
  ): MipwaveTexture {
    const { manager } = this;
    const resolvedUrl = manager.resolveURL(this.path + url);
    const { texture, ready } = this.#mipwave.openTexture(resolvedUrl, {
      samplesRgb: this.samplesRgb,
      headers: this.requestHeader,
      credentials: this.withCredentials ? "include" : "same-origin",
    });
    const handleError = (error: Error): void => {
      // `loadAsync` must reject, but disposing a texture that is loading is no error to log.
      if (onError) onError(error);
      else if (error.name !== "AbortError") this.#mipwave.onError(error);
      manager.itemError(resolvedUrl);
    };
    manager.itemStart(resolvedUrl);
    void ready
      .then(() => onLoad?.(texture), handleError)
      .finally(() => manager.itemEnd(resolvedUrl));
    return texture;
  }
}
