// Bundles src/ and generated/ into dist/. `cargo xtask web build` generates the latter first.

import { copyFile, rm } from "node:fs/promises";
import { build } from "rolldown";

await rm("dist", { recursive: true, force: true });
await build([
  {
    input: { index: "src/index.ts", three: "src/three/index.ts" },
    external: ["three"],
    output: { dir: "dist", chunkFileNames: "streamer.js" },
  },
  // One file, so that starting a worker takes one request.
  { input: "src/worker/main.ts", output: { file: "dist/worker.js", minify: true } },
]);
for (const name of ["decoder.wasm", "streamer-bc.wasm", "streamer-astc.wasm", "streamer-etc2.wasm"])
  await copyFile(`generated/${name}`, `dist/${name}`);
for (const license of ["LICENSE-APACHE", "LICENSE-MIT"]) await copyFile(`../${license}`, license);
