// In the page: a renderer, a scene and a camera, with mipwave attached.

import { Mipwave, MipwaveLoader, type MipwaveOptions, type MipwaveTexture } from "mipwave/three";
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

import { readFrame } from "./frames.ts";

export { measurePsnr } from "./frames.ts";
export { THREE };

export type Backend = "WebGLRenderer" | "WebGPURenderer" | "WebGPURenderer on WebGL";

/** The width and height of the canvas. At distance 1, a 2x2 square fills it. */
const SIZE = 256;

export class Stage {
  readonly scene = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera(90, 1, 0.01, 1000);
  readonly errors: string[] = [];
  readonly renderer: THREE.WebGLRenderer;
  readonly mipwave: Mipwave;

  constructor(renderer: THREE.WebGLRenderer, options?: MipwaveOptions) {
    this.renderer = renderer;
    this.mipwave = new Mipwave(renderer, options);
    this.mipwave.onError = (error) => this.errors.push(error.message);
    renderer.setSize(SIZE, SIZE);
    this.camera.position.z = 0.99;
    const light = new THREE.DirectionalLight(0xffffff, 4);
    light.position.set(1, 2, 2);
    this.scene.add(light);
  }

  static async create(backend: Backend, options?: MipwaveOptions): Promise<Stage> {
    if (backend === "WebGLRenderer") return new Stage(new THREE.WebGLRenderer(), options);
    const { WebGPURenderer } = await import("three/webgpu");
    const forceWebGL = backend === "WebGPURenderer on WebGL";
    const renderer = await new WebGPURenderer({ forceWebGL }).init();
    if ("gl" in renderer.backend !== forceWebGL) throw new Error("the browser has no WebGPU");
    return new Stage(renderer as unknown as THREE.WebGLRenderer, options);
  }

  loadTexture(name: string): Promise<MipwaveTexture> {
    return new MipwaveLoader(this.mipwave).loadAsync(`/assets/${name}`);
  }

  async loadOriginal(name: string): Promise<THREE.Texture> {
    const texture = await new THREE.TextureLoader().loadAsync(`/assets/${name}`);
    return Object.assign(texture, { flipY: false, colorSpace: THREE.SRGBColorSpace });
  }

  async addModel(path: string, usesPlugin = true): Promise<THREE.Object3D> {
    const loader = new GLTFLoader();
    if (usesPlugin) loader.register(this.mipwave.gltfPlugin);
    const { scene } = await loader.loadAsync(`/assets/${path}`);
    this.scene.add(scene);
    return scene;
  }

  addSquare(map: THREE.Texture, x = 0): THREE.Mesh {
    const mesh = new THREE.Mesh(
      new THREE.PlaneGeometry(2, 2),
      new THREE.MeshBasicMaterial({ map }),
    );
    mesh.position.x = x;
    this.scene.add(mesh);
    return mesh;
  }

  /** Updates and renders in every frame until the view is final, and returns whether it is sharp. */
  async sharpen(onFrame?: () => void): Promise<boolean> {
    let isSharp: boolean | undefined;
    this.scene.updateMatrixWorld();
    void this.mipwave.whenSharp().then((result) => (isSharp = result));
    for (;;) {
      await new Promise(requestAnimationFrame);
      if (isSharp !== undefined) return isSharp;
      this.mipwave.update(this.scene, this.camera);
      this.renderer.render(this.scene, this.camera);
      onFrame?.();
    }
  }

  capture(): ImageData {
    this.renderer.render(this.scene, this.camera);
    return readFrame(this.renderer.domElement);
  }

  /** Captures the frame with `object`, and then removes that. */
  captureAndRemove(object: THREE.Object3D): ImageData {
    const frame = this.capture();
    object.removeFromParent();
    return frame;
  }
}

/** Frees a model's GPU resources in the way that three's manual shows. */
export function disposeModel(model: THREE.Object3D): void {
  model.removeFromParent().traverse((object) => {
    if (!(object instanceof THREE.Mesh)) return;
    for (const value of Object.values(object.material)) {
      if (value instanceof THREE.Texture) value.dispose();
    }
    object.material.dispose();
    object.geometry.dispose();
  });
}
