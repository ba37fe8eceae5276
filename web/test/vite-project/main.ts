// A whole page that uses the installed package. `package.test.ts` builds and serves it with Vite.

import { Mipwave } from "mipwave/three";
import { AmbientLight, PerspectiveCamera, Scene, WebGLRenderer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";

const renderer = new WebGLRenderer({ preserveDrawingBuffer: true });
renderer.setSize(256, 256);
document.body.append(renderer.domElement);
const camera = new PerspectiveCamera(90).translateZ(1);
const scene = new Scene().add(new AmbientLight(0xffffff, 3));

const mipwave = new Mipwave(renderer);
const loader = new GLTFLoader().register(mipwave.gltfPlugin);
scene.add((await loader.loadAsync("wall.gltf")).scene);
renderer.setAnimationLoop(() => {
  mipwave.update(scene, camera);
  renderer.render(scene, camera);
});

const isSharp: boolean = await mipwave.whenSharp();
renderer.render(scene, camera);
document.body.dataset["result"] = JSON.stringify({ isSharp, ...mipwave.stats });
