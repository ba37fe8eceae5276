// Connects the model list, the camera, the renderer and the figures.

import { fetchChecked, Gltf } from "./gltf.js";
import { Model } from "./model.js";
import { OrbitCamera } from "./orbit.js";
import { Renderer } from "./renderer.js";

/** @import { Texture } from "./texture.js" */

const NOT_CONVERTED =
  "This model has no streamed textures. Convert it with: mipwave encode MODEL -o DIR";

const getElement = (/** @type {string} */ id) =>
  /** @type {HTMLElement} */ (document.getElementById(id));
const canvas = /** @type {HTMLCanvasElement} */ (getElement("canvas"));
const modelList = /** @type {HTMLSelectElement} */ (getElement("models"));
addEventListener("error", (event) => showFailure(event.message));
addEventListener("unhandledrejection", (event) => showFailure(event.reason.message));

const renderer = new Renderer(canvas);
const camera = new OrbitCamera(canvas, scheduleFrame);
/** @type {Model | undefined} */
let model;
let selectionCount = 0;
let isFrameScheduled = false;

/** @param {string} message */
function showFailure(message) {
  getElement("status").textContent = "Failed";
  getElement("problems").textContent = message;
}

function scheduleFrame() {
  if (!isFrameScheduled) requestAnimationFrame(drawFrame);
  isFrameScheduled = true;
}

function drawFrame() {
  isFrameScheduled = false;
  const width = Math.max(1, Math.round(canvas.clientWidth * devicePixelRatio));
  const height = Math.max(1, Math.round(canvas.clientHeight * devicePixelRatio));
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  renderer.render(model, camera);
  if (!model) return;
  for (const texture of model.textures.values()) texture.update(renderer.family, scheduleFrame);
  showFigures(model);
}

/**
 * @param {number} bytes
 * @returns {string}
 */
function formatBytes(bytes) {
  return bytes < 1e6 ? `${(bytes / 1e3).toFixed(1)} KB` : `${(bytes / 1e6).toFixed(2)} MB`;
}

/** @param {Model} shownModel */
function showFigures({ gltf, textures: texturesByImage }) {
  const textures = [...texturesByImage.values()];
  const sum = (/** @type {"loadedBytes" | "fileBytes" | "videoBytes"} */ key) =>
    textures.reduce((total, texture) => total + texture[key], 0);
  const [loaded, total] = [sum("loadedBytes"), sum("fileBytes")].map((bytes) =>
    formatBytes(gltf.loadedBytes + bytes),
  );
  const errors = textures.flatMap((texture) => texture.error ?? []);
  const finalStatus = errors.length > 0 ? "Incomplete" : "Sharp";
  const notes =
    textures.length === 0 || gltf.json.extensionsUsed?.includes("MIPWAVE_texture")
      ? []
      : [NOT_CONVERTED];
  getElement("loaded").textContent = `${loaded} of ${total}`;
  getElement("memory").textContent = formatBytes(sum("videoBytes"));
  getElement("status").textContent = textures.some((texture) => texture.isLoading)
    ? "Sharpening"
    : finalStatus;
  getElement("problems").textContent = [...errors, ...notes].join("\n");
  getElement("textures").replaceChildren(...textures.map(createRow));
}

/**
 * @param {Texture} texture
 * @returns {HTMLTableRowElement}
 */
function createRow({ name, size, loadedBytes, fileBytes }) {
  const row = document.createElement("tr");
  for (const text of [name, size.join("×"), fileBytes > 0 ? formatBytes(loadedBytes) : "whole"]) {
    row.insertCell().textContent = text;
  }
  return row;
}

async function showSelectedModel() {
  const selection = ++selectionCount;
  model?.dispose();
  model = undefined;
  for (const id of ["loaded", "memory", "problems", "textures"]) getElement(id).replaceChildren();
  getElement("status").textContent = "Loading";
  scheduleFrame();
  try {
    const loadedModel = new Model(renderer.gl, await Gltf.load(modelList.value));
    await loadedModel.ready;
    if (selection !== selectionCount) return loadedModel.dispose();
    model = loadedModel;
    camera.frameBox(model.box);
    scheduleFrame();
  } catch (error) {
    const { message } = /** @type {Error} */ (error);
    if (selection === selectionCount)
      showFailure(`${modelList.selectedOptions[0].text}: ${message}`);
  }
}

/** @type {string[][]} */
const paths = await (await fetchChecked("models")).json();
for (const path of paths)
  modelList.add(new Option(path.join("/"), path.map(encodeURIComponent).join("/")));
modelList.addEventListener("change", showSelectedModel);
new ResizeObserver(scheduleFrame).observe(canvas);
canvas.addEventListener("webglcontextlost", (event) => event.preventDefault());
canvas.addEventListener("webglcontextrestored", () => location.reload());
await showSelectedModel();
