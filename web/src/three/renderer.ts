// Finds the graphics API behind a three.js renderer.

import type { Vector2 } from "three";

import type { Device } from "./device.ts";
import { WebGLDevice, type WebGLStateCache } from "./webgl-device.ts";
import { WebGPUDevice } from "./webgpu-device.ts";

/** A `WebGLRenderer` or a `WebGPURenderer`. */
export interface Renderer {
  getDrawingBufferSize(target: Vector2): Vector2;
}

interface ClassicRenderer extends Renderer {
  isWebGLRenderer: true;
  state: WebGLStateCache;
  getContext(): WebGL2RenderingContext;
}

interface NodeRenderer extends Renderer {
  isWebGLRenderer?: undefined;
  initialized?: boolean;
  backend?: { device: GPUDevice } | { gl: WebGL2RenderingContext; state: WebGLStateCache };
}

export function createDevice(anyRenderer: Renderer): Device {
  const renderer = anyRenderer as ClassicRenderer | NodeRenderer | undefined;
  if (renderer?.isWebGLRenderer) {
    return new WebGLDevice(renderer.getContext(), () => renderer.state);
  }
  const backend = renderer?.backend;
  if (!backend) throw new TypeError("renderer must be a WebGLRenderer or a WebGPURenderer");
  if (!renderer.initialized) throw new Error("call `await renderer.init()` before `new Mipwave`");
  return "gl" in backend
    ? new WebGLDevice(backend.gl, () => backend.state)
    : new WebGPUDevice(backend.device);
}
