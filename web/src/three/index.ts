// The three.js interface, for `WebGLRenderer` and `WebGPURenderer`.

export { Mipwave, type MipwaveOptions, type MipwaveStats } from "./mipwave.ts";
export { MipwaveLoader } from "./loader.ts";
export type { MipwaveTexture } from "./texture.ts";
