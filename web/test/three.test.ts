// `mipwave/three` in real renderers.

import assert from "node:assert/strict";

import { testInPage } from "./support/harness.ts";
import { sendReply } from "./support/server.ts";

const BACKENDS = ["WebGLRenderer", "WebGPURenderer", "WebGPURenderer on WebGL"] as const;
const MIN_PSNR = 33;

function assertMatches(psnr: number): void {
  assert(psnr > MIN_PSNR, `the frame is ${psnr} dB from the original`);
}

for (const backend of BACKENDS) {
  testInPage(`${backend}: a sharp model matches its original`, async (page) => {
    const result = await page.evaluate(async (backend) => {
      const { Stage, measurePsnr } = await import("/test/support/stage.ts");
      const stage = await Stage.create(backend);
      const original = stage.captureAndRemove(await stage.addModel("original/wall.gltf"));
      const fallback = stage.captureAndRemove(await stage.addModel("converted/wall.gltf", false));
      await stage.addModel("converted/wall.gltf");
      const first = stage.capture();
      const isSharp = await stage.sharpen();
      const frames = [fallback, first, stage.capture()];
      const psnrs = frames.map((frame) => measurePsnr(original, frame));
      return { isSharp, psnrs, errors: stage.errors };
    }, backend);
    const [fallback, first, sharp] = result.psnrs;
    assert.deepEqual(result, { isSharp: true, psnrs: result.psnrs, errors: [] });
    assertMatches(sharp);
    for (const psnr of [fallback, first]) assert(psnr > 12 && psnr < sharp - 5, `${result.psnrs}`);
  });

  testInPage(`${backend}: every format family draws the texture`, async (page) => {
    const psnrs = await page.evaluate(async (backend) => {
      const { Mipwave, MipwaveLoader } = await import("mipwave/three");
      const { Stage, measurePsnr } = await import("/test/support/stage.ts");
      const stage = await Stage.create(backend);
      const psnrs = [];
      for (const family of ["bc", "astc", "etc2", "none"]) {
        const capabilities = { bc: false, astc: false, etc2: false, [family]: true };
        stage.mipwave.dispose();
        stage.mipwave = new Mipwave(stage.renderer, { capabilities });
        const original = stage.captureAndRemove(
          stage.addSquare(await stage.loadOriginal("odd.png")),
        );
        // The texture is drawn before it has loaded, and changes format as it grows.
        const square = stage.addSquare(new MipwaveLoader(stage.mipwave).load("/assets/odd.mwt"));
        await stage.sharpen();
        psnrs.push(measurePsnr(original, stage.captureAndRemove(square)));
      }
      return psnrs;
    }, backend);
    for (const psnr of psnrs) assert(psnr > 29, `${psnrs}`);
  });
}

testInPage("mips follow the camera's distance and direction", async (page) => {
  const levels = await page.evaluate(async () => {
    const { Stage } = await import("/test/support/stage.ts");
    const stage = await Stage.create("WebGLRenderer");
    const visible = await stage.loadTexture("large.mwt");
    const hidden = await stage.loadTexture("large.mwt?hidden");
    stage.addSquare(visible);
    stage.addSquare(hidden, 100);
    const levels = [];
    for (const distance of [5, 1.5, 0.3]) {
      stage.camera.position.z = distance;
      await stage.sharpen();
      levels.push([visible.level, hidden.level]);
    }
    return levels;
  });
  // At distance d, a pixel covers 4d texels of mip 0. Level 6 is 16x16.
  assert.deepEqual(levels, [
    [4, 6],
    [2, 6],
    [0, 6],
  ]);
});

testInPage("a full budget moves to the texture in view", async (page) => {
  const result = await page.evaluate(async () => {
    const { Stage } = await import("/test/support/stage.ts");
    const memoryBytes = 7.5 * 2 ** 20;
    const stage = await Stage.create("WebGLRenderer", { memoryBytes });
    const textures = await Promise.all(
      [0, 1, 2, 3, 4, 5].map((n) => stage.loadTexture(`large.mwt?${n}`)),
    );
    textures.forEach((texture, index) => stage.addSquare(texture, 10 * index));
    let peakBytes = 0;
    const recordPeak = () =>
      (peakBytes = Math.max(peakBytes, stage.mipwave.stats.videoMemoryBytes));
    const levels = [];
    for (const [index, texture] of textures.entries()) {
      stage.camera.position.set(10 * index, 0, 0.3);
      await stage.sharpen(recordPeak);
      levels.push(texture.level);
    }
    stage.mipwave.memoryBytes = 2 ** 20;
    const isSharpWhenStarved = await stage.sharpen();
    const share = peakBytes / memoryBytes;
    return {
      levels,
      share,
      isSharpWhenStarved,
      starvedBytes: stage.mipwave.stats.videoMemoryBytes,
    };
  });
  assert.deepEqual(result.levels, [0, 0, 0, 0, 0, 0]);
  assert(result.share > 0.3 && result.share <= 1, `the peak is ${result.share} of the budget`);
  assert.equal(result.isSharpWhenStarved, false);
  assert(result.starvedBytes <= 2 ** 20);
});

testInPage("a page that renders on demand sharpens after one update", async (page) => {
  const result = await page.evaluate(async () => {
    const { Stage } = await import("/test/support/stage.ts");
    const stage = await Stage.create("WebGLRenderer");
    const { mipwave, scene, camera } = stage;
    const texture = await stage.loadTexture("large.mwt");
    let changeCount = 0;
    mipwave.onChange = () => changeCount++;
    texture.request(0);
    mipwave.update(scene, camera);
    return [await mipwave.whenSharp(), texture.level, changeCount > 0, stage.errors];
  });
  assert.deepEqual(result, [true, 0, true, []]);
});

testInPage(
  "a restored WebGL context gets its textures without a download",
  async (page, server) => {
    await page.evaluate(async () => {
      const { Stage } = await import("/test/support/stage.ts");
      const stage = await Stage.create("WebGLRenderer");
      await stage.addModel("converted/wall.gltf");
      await stage.sharpen();
      Object.assign(globalThis, { stage });
    });
    server.textureRequests.length = 0;
    const psnr = await page.evaluate(async () => {
      const { measurePsnr } = await import("/test/support/frames.ts");
      const { stage } = globalThis;
      const waitFor = (type: string) =>
        new Promise((resolve) => stage.renderer.domElement.addEventListener(type, resolve));
      const before = stage.capture();
      stage.renderer.forceContextLoss();
      await waitFor("webglcontextlost");
      stage.mipwave.update(stage.scene, stage.camera);
      setTimeout(() => stage.renderer.forceContextRestore());
      await waitFor("webglcontextrestored");
      await stage.sharpen();
      return measurePsnr(before, stage.capture());
    });
    assert.equal(psnr, Infinity);
    assert.deepEqual(server.textureRequests, []);
  },
);

testInPage("a model whose textures are missing shows its fallbacks", async (page, server) => {
  server.respond = (reply, response, request) =>
    sendReply(request.url?.endsWith(".mwt") ? { ...reply, status: 404 } : reply, response);
  const result = await page.evaluate(async () => {
    const { Stage, measurePsnr } = await import("/test/support/stage.ts");
    const stage = await Stage.create("WebGLRenderer");
    const expected = stage.captureAndRemove(await stage.addModel("converted/wall.gltf", false));
    await stage.addModel("converted/wall.gltf");
    const psnr = measurePsnr(expected, stage.capture());
    return { psnr, errors: stage.errors, textureCount: stage.mipwave.stats.textureCount };
  });
  assert.equal(result.psnr, Infinity);
  assert.equal(result.textureCount, 0);
  assert.equal(result.errors.length, 3);
  assert.match(result.errors[0], /converted\/.*\.mwt: .*HTTP status 404/);
});

testInPage("a clone outlives its original, and a disposed texture reloads", async (page) => {
  const result = await page.evaluate(async () => {
    const { Stage, measurePsnr } = await import("/test/support/stage.ts");
    const stage = await Stage.create("WebGPURenderer");
    const texture = await stage.loadTexture("odd.mwt");
    const clone = texture.clone();
    const square = stage.addSquare(texture);
    stage.addSquare(clone);
    await stage.sharpen();
    const expected = stage.captureAndRemove(square);
    texture.dispose();
    const psnrs = [measurePsnr(expected, stage.capture())];
    clone.dispose();
    const { textureCount, videoMemoryBytes } = stage.mipwave.stats;
    await stage.sharpen();
    return [textureCount, videoMemoryBytes, ...psnrs, measurePsnr(expected, stage.capture())];
  });
  assert.deepEqual(result, [0, 0, Infinity, Infinity]);
});

testInPage("dispose ends the worker and deletes every WebGL texture", async (page) => {
  const workerClosed = page.waitForEvent("worker").then((worker) => worker.waitForEvent("close"));
  const result = await page.evaluate(async () => {
    const { Stage, disposeModel } = await import("/test/support/stage.ts");
    const stage = await Stage.create("WebGLRenderer");
    // three.js creates some textures of its own for the first material.
    disposeModel(await stage.addModel("original/wall.gltf").finally(() => stage.capture()));
    const gl = stage.renderer.getContext();
    const handles: WebGLTexture[] = [];
    const createTexture = gl.createTexture.bind(gl);
    gl.createTexture = () => handles[handles.push(createTexture()) - 1];
    await stage.addModel("converted/wall.gltf");
    await stage.sharpen();
    const pending = stage.loadTexture("large.mwt").catch((error: Error) => error.name);
    stage.mipwave.dispose();
    const liveCount = handles.filter((handle) => gl.isTexture(handle)).length;
    return [handles.length > 3, liveCount, await pending, await stage.mipwave.whenSharp()];
  });
  assert.deepEqual(result, [true, 0, "AbortError", false]);
  await workerClosed;
});
