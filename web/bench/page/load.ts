// In the page: loads one variant of a model, and times its first and its sharp frame.

import { Mipwave } from "mipwave/three";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { KTX2Loader } from "three/addons/loaders/KTX2Loader.js";

import { readFrame } from "../../test/support/frames.ts";
import type { Variant } from "../models.ts";

export interface LoadResult {
  firstFrameMs: number;
  sharpFrameMs: number;
  /** mipwave's time on the main thread in each frame until the sharp one. */
  mainThreadMs: number[];
  /** The first and the sharp frame, as PNG in Base64. */
  images: string[];
}

const renderer = new THREE.WebGLRenderer({ alpha: true });
renderer.setSize(1920, 1080);
const camera = new THREE.PerspectiveCamera(45, 1920 / 1080);
const scene = new THREE.Scene().add(new THREE.HemisphereLight(0xffffff, 0x806040, 2));
for (const x of [-1, 1])
  scene.add(new THREE.DirectionalLight(0xffffff, 2).translateX(x).translateZ(2));

let busyMs = 0;

/** Adds the time of each call to `busyMs`, and marks it for the trace. */
function measure<Args extends unknown[]>(work: (...args: Args) => void): (...args: Args) => void {
  return (...args) => {
    const { startTime } = performance.mark("start");
    work(...args);
    busyMs += performance.mark("end").startTime - startTime;
  };
}

/** Besides `update`, mipwave runs in its workers' message listeners and in a timer. */
function measureCallbacks(): void {
  const { addEventListener } = Worker.prototype;
  Worker.prototype.addEventListener = function (type: string, listener: EventListener) {
    addEventListener.call(this, type, measure(listener));
  };
  const startTimer = setTimeout;
  globalThis.setTimeout = (callback: () => void, delay) => startTimer(measure(callback), delay);
}

/** Places the camera so that the model's largest dimension fills the frame's height. */
function addAndFrame(model: THREE.Object3D): void {
  const box = new THREE.Box3().setFromObject(model);
  const size = Math.max(...box.getSize(new THREE.Vector3()));
  const center = box.getCenter(new THREE.Vector3());
  camera.position
    .set(0.5, 0.25, 1)
    .setLength(1.5 * size)
    .add(center);
  camera.lookAt(center);
  Object.assign(camera, { near: size / 100, far: size * 10 }).updateProjectionMatrix();
  scene.add(model);
}

/** Renders, and waits for the pixels. */
function drawFrame(): ImageData {
  renderer.render(scene, camera);
  return readFrame(renderer.domElement);
}

async function encodePng(frame: ImageData): Promise<string> {
  const canvas = new OffscreenCanvas(frame.width, frame.height);
  canvas.getContext("2d")!.putImageData(frame, 0, 0);
  return (await (await canvas.convertToBlob()).bytes()).toBase64();
}

/**
 * The clock starts with the page's own scripts loaded, and before any decoder's download.
 * @param isDrawn Whether a frame's time includes drawing it, with compiling its shaders. The frames
 * between the first and the sharp one are never drawn, as a software renderer would take the CPU.
 */
export async function loadModel(
  name: string,
  variant: Variant,
  isDrawn: boolean,
): Promise<LoadResult> {
  if (variant === "mipwave") measureCallbacks();
  const startTime = performance.now();
  const loader = new GLTFLoader();
  const mipwave = variant === "mipwave" ? new Mipwave(renderer) : undefined;
  if (mipwave) loader.register(mipwave.gltfPlugin);
  if (variant === "ktx2") {
    const ktx2 = new KTX2Loader().setTranscoderPath("/node_modules/three/examples/jsm/libs/basis/");
    void ktx2.detectSupport(renderer).init();
    loader.setKTX2Loader(ktx2);
  }
  const update = measure(() => mipwave?.update(scene, camera));
  const mainThreadMs: number[] = [];
  renderer.setAnimationLoop(() => {
    update();
    mainThreadMs.push(busyMs);
    busyMs = 0;
    performance.mark("frame");
  });
  const frames: ImageData[] = [];
  const finishFrame = (): number => {
    if (isDrawn) frames.push(drawFrame());
    return performance.now() - startTime;
  };

  addAndFrame((await loader.loadAsync(`/assets/${variant}/${name}.glb`)).scene);
  update();
  const firstFrameMs = finishFrame();
  if (mipwave && !(await mipwave.whenSharp())) throw new Error(`${name} did not become sharp`);
  const sharpFrameMs = mipwave ? finishFrame() : firstFrameMs;
  renderer.setAnimationLoop(null);
  const images = await Promise.all(frames.map(encodePng));
  return { firstFrameMs, sharpFrameMs, mainThreadMs: [...mainThreadMs, busyMs], images };
}
