// @ts-check
// The picture: the source left of a wipe and the result right of it, with zoom and pan.

import { applyAlphaTest, shadeNormals } from "./shading.js";

const DIFFERENCE_GAIN = 8;
/** How near to the wipe, in CSS pixels, a drag takes hold of it. */
const GRIP = 10;
/** In CSS pixels. */
const KEY_PAN_DISTANCE = 48;
/** A flat color, since thin gray features are lost on the checkerboard. */
const CUTOUT_BACKGROUND = "#3c3c8c";

/**
 * @typedef {object} Scene
 * @property {ImageData} source
 * @property {ImageData} result
 * @property {{width: number, height: number}} size Of mip 0. Every mip is stretched over it.
 * @property {"transparent" | "opaque" | "alpha" | "cutout" | "lit"} channels
 * @property {number} alphaCutoff The lowest 8-bit alpha that "cutout" draws.
 * @property {number} lightAzimuth For "lit", in degrees.
 * @property {boolean} reconstructsZ For "lit".
 * @property {boolean} difference
 * @property {boolean} tiled
 */

export class Viewer {
  #canvas;
  #wipe;
  /** @type {?Scene} */
  #scene = null;
  #isCleared = false;
  #left = new OffscreenCanvas(1, 1);
  #right = new OffscreenCanvas(1, 1);
  /** Device pixels for each texel of mip 0, and the texel in the middle of the canvas. */
  #view = { scale: 1, x: 0, y: 0 };

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {HTMLInputElement} wipe A slider from 0 to 1.
   */
  constructor(canvas, wipe) {
    this.#canvas = canvas;
    this.#wipe = wipe;
    wipe.addEventListener("input", () => this.#draw());
    canvas.addEventListener("wheel", (event) => this.#zoomAt(event), { passive: false });
    canvas.addEventListener("keydown", (event) => this.#handleKey(event));
    canvas.addEventListener("pointerdown", (event) => this.#drag(event));
    canvas.addEventListener("pointermove", (event) => {
      canvas.style.cursor = this.#isOnWipe(event) ? "ew-resize" : "";
    });
    new ResizeObserver(() => this.#draw()).observe(canvas);
  }

  /** @param {Scene} scene */
  show(scene) {
    const before = this.#scene;
    this.#scene = scene;
    this.#isCleared = false;
    const { source, result, channels, lightAzimuth, difference, size, tiled } = scene;
    const keepsSource = source === before?.source && channels === before.channels && lightAzimuth === before.lightAzimuth;
    if (!keepsSource) paint(this.#left, pick(source, scene));
    const right = pick(result, scene);
    paint(this.#right, difference ? subtract(pick(source, scene), right) : right);
    const keepsView = size.width === before?.size.width && size.height === before.size.height;
    if (keepsView && tiled === before.tiled) this.#draw();
    else this.fit();
  }

  /** Draws nothing until the next `show`, which keeps the zoom and pan if the size is the same. */
  clear() {
    this.#isCleared = true;
    this.#draw();
  }

  fit() {
    if (!this.#scene) return;
    const { size, tiled } = this.#scene;
    const room = Math.min(this.#canvas.clientWidth / size.width, this.#canvas.clientHeight / size.height);
    this.#view = { scale: (0.96 * room * devicePixelRatio) / (tiled ? 3 : 1), x: size.width / 2, y: size.height / 2 };
    this.#draw();
  }

  /** One pixel for each texel of the mip on show. */
  actualSize() {
    if (!this.#scene) return;
    this.#view.scale = this.#scene.result.width / this.#scene.size.width;
    this.#draw();
  }

  /** @param {WheelEvent} event */
  #zoomAt(event) {
    event.preventDefault();
    const view = this.#view;
    const scale = clampScale(view.scale * 2 ** (-event.deltaY / 400));
    // The texel under the pointer stays there.
    const shift = devicePixelRatio * (1 / view.scale - 1 / scale);
    view.x += (event.offsetX - this.#canvas.clientWidth / 2) * shift;
    view.y += (event.offsetY - this.#canvas.clientHeight / 2) * shift;
    view.scale = scale;
    this.#draw();
  }

  /** @param {KeyboardEvent} event */
  #handleKey(event) {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const view = this.#view;
    const texelDistance = (KEY_PAN_DISTANCE * devicePixelRatio) / view.scale;
    switch (event.key) {
      case "ArrowLeft": view.x -= texelDistance; break;
      case "ArrowRight": view.x += texelDistance; break;
      case "ArrowUp": view.y -= texelDistance; break;
      case "ArrowDown": view.y += texelDistance; break;
      case "+": case "=": view.scale = clampScale(view.scale * Math.SQRT2); break;
      case "-": view.scale = clampScale(view.scale / Math.SQRT2); break;
      case "0": this.fit(); break;
      case "1": this.actualSize(); break;
      default: return;
    }
    event.preventDefault();
    this.#draw();
  }

  /** @param {PointerEvent} event */
  #isOnWipe(event) {
    return Math.abs(event.offsetX - this.#wipe.valueAsNumber * this.#canvas.clientWidth) < GRIP;
  }

  /** @param {PointerEvent} start */
  #drag(start) {
    const canvas = this.#canvas;
    const [holdsWipe, { x, y, scale }] = [this.#isOnWipe(start), this.#view];
    canvas.setPointerCapture(start.pointerId);
    canvas.onlostpointercapture = () => (canvas.onpointermove = null);
    canvas.onpointermove = (event) => {
      if (holdsWipe) {
        this.#wipe.valueAsNumber = event.offsetX / canvas.clientWidth;
      } else {
        this.#view.x = x - ((event.clientX - start.clientX) * devicePixelRatio) / scale;
        this.#view.y = y - ((event.clientY - start.clientY) * devicePixelRatio) / scale;
      }
      this.#draw();
    };
  }

  #draw() {
    const canvas = this.#canvas;
    canvas.width = canvas.clientWidth * devicePixelRatio;
    canvas.height = canvas.clientHeight * devicePixelRatio;
    const context = canvas.getContext("2d");
    if (!context || !this.#scene || this.#isCleared) return;
    const split = Math.round(this.#wipe.valueAsNumber * canvas.width);
    this.#drawSide(context, this.#scene, this.#left, 0, split);
    this.#drawSide(context, this.#scene, this.#right, split, canvas.width);

    context.scale(devicePixelRatio, devicePixelRatio);
    const line = split / devicePixelRatio;
    Object.assign(context, { fillStyle: "#fff", shadowColor: "#000", shadowBlur: 4, font: "14px system-ui" });
    context.fillRect(line - 0.5, 0, 1, canvas.clientHeight);
    context.fillText(this.#scene.difference ? "difference" : "result", line + 8, 20);
    context.textAlign = "right";
    context.fillText("source", line - 8, 20);
  }

  /**
   * @param {CanvasRenderingContext2D} context
   * @param {Scene} scene
   * @param {OffscreenCanvas} picture
   * @param {number} from
   * @param {number} to
   */
  #drawSide(context, { size, tiled, channels }, picture, from, to) {
    const { scale, x, y } = this.#view;
    // Whole pixels, or the tiles would show seams that the texture does not have.
    const [width, height] = [size.width, size.height].map((side) => Math.max(1, Math.round(side * scale)));
    const left = Math.round(context.canvas.width / 2 - x * scale);
    const top = Math.round(context.canvas.height / 2 - y * scale);
    context.save();
    context.beginPath();
    context.rect(from, 0, to - from, context.canvas.height);
    context.clip();
    // Filtering would blend the edges that the alpha test has made hard.
    context.imageSmoothingEnabled = width < picture.width && channels !== "cutout";
    context.fillStyle = channels === "cutout" ? CUTOUT_BACKGROUND : context.createPattern(CHEQUER, "repeat") ?? "grey";
    const steps = tiled ? [-1, 0, 1] : [0];
    for (const [column, row] of steps.flatMap((row) => steps.map((column) => [column, row]))) {
      if (channels === "transparent" || channels === "cutout") context.fillRect(left + column * width, top + row * height, width, height);
      context.drawImage(picture, left + column * width, top + row * height, width, height);
    }
    context.restore();
  }
}

const CHEQUER = new OffscreenCanvas(16, 16);
const chequer = new ImageData(16, 16);
chequer.data.forEach((_, at) => (chequer.data[at] = at % 4 === 3 ? 255 : ((at >> 5) ^ (at >> 9)) & 1 ? 150 : 200));
paint(CHEQUER, chequer);

/** @param {number} scale */
function clampScale(scale) {
  return Math.min(512, Math.max(1 / 1024, scale));
}

/**
 * @param {OffscreenCanvas} canvas
 * @param {ImageData} texels
 */
function paint(canvas, texels) {
  [canvas.width, canvas.height] = [texels.width, texels.height];
  canvas.getContext("2d")?.putImageData(texels, 0, 0);
}

/**
 * @param {ImageData} texels
 * @param {Scene} scene
 */
function pick(texels, { channels, alphaCutoff, lightAzimuth, reconstructsZ }) {
  if (channels === "cutout") return applyAlphaTest(texels, alphaCutoff);
  if (channels === "lit") return shadeNormals(texels, lightAzimuth, reconstructsZ);
  if (channels === "transparent") return texels;
  const data = texels.data.slice();
  for (let at = 0; at < data.length; at += 4) {
    if (channels === "alpha") data[at] = data[at + 1] = data[at + 2] = data[at + 3];
    data[at + 3] = 255;
  }
  return new ImageData(data, texels.width);
}

/**
 * An error in colour counts as far as it can be seen, and one in alpha shows as grey.
 * @param {ImageData} source
 * @param {ImageData} result
 */
function subtract({ data: a, width }, { data: b }) {
  const data = new Uint8ClampedArray(a.length);
  for (let at = 0; at < data.length; at += 4) {
    const [opacity, alphaError] = [a[at + 3] / 255, Math.abs(a[at + 3] - b[at + 3])];
    for (let channel = at; channel < at + 3; channel++) {
      data[channel] = DIFFERENCE_GAIN * Math.max(Math.abs(a[channel] - b[channel]) * opacity, alphaError);
    }
    data[at + 3] = 255;
  }
  return new ImageData(data, width);
}
