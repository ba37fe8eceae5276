// A camera that orbits a point, controlled by the pointer and the keyboard.

/** @import { Box } from "./mesh.js" */

/** The cotangent of half the vertical field of view of 45 degrees. */
export const FOCAL_LENGTH = 1 / Math.tan(Math.PI / 8);
const DEGREES_PER_PIXEL = 0.4;
/** The pixels of dragging in X and Y, and of scrolling, that a key stands for. @type {Record<string, number[]>} */
const KEY_MOTIONS = {
  ArrowLeft: [-25, 0, 0],
  ArrowRight: [25, 0, 0],
  ArrowUp: [0, -25, 0],
  ArrowDown: [0, 25, 0],
  "+": [0, 0, -200],
  "=": [0, 0, -200],
  "-": [0, 0, 200],
};

export class OrbitCamera {
  #target = new DOMPoint();
  #radius = 1;
  #distance = 1;
  #yaw = 0;
  #pitch = 0;
  #canvas;
  #onChange;

  /**
   * @param {HTMLCanvasElement} canvas
   * @param {() => void} onChange
   */
  constructor(canvas, onChange) {
    this.#canvas = canvas;
    this.#onChange = onChange;
    canvas.addEventListener("pointerdown", (event) => canvas.setPointerCapture(event.pointerId));
    canvas.addEventListener("pointermove", (event) => {
      if (canvas.hasPointerCapture(event.pointerId))
        this.#move([event.movementX, event.movementY, 0], event.shiftKey);
    });
    canvas.addEventListener("wheel", (event) => this.#move([0, 0, event.deltaY], false), {
      passive: true,
    });
    canvas.addEventListener("keydown", (event) => {
      if (event.key in KEY_MOTIONS) this.#move(KEY_MOTIONS[event.key], event.shiftKey);
    });
  }

  /** @param {Box} box */
  frameBox({ min, max }) {
    this.#target = new DOMPoint(...min.map((value, axis) => (value + max[axis]) / 2));
    this.#radius = Math.hypot(...min.map((value, axis) => max[axis] - value)) / 2 || 1;
    this.#distance = this.#radius * FOCAL_LENGTH;
    this.#yaw = 25;
    this.#pitch = -15;
  }

  /** From the camera's space to the world. @returns {DOMMatrix} */
  get matrix() {
    const { x, y, z } = this.#target;
    return new DOMMatrix()
      .translate(x, y, z)
      .rotate(0, this.#yaw, 0)
      .rotate(this.#pitch, 0, 0)
      .translate(0, 0, this.#distance);
  }

  /** From the world to clip space, without a far plane. @returns {DOMMatrix} */
  get viewProjection() {
    const { width, height } = this.#canvas;
    const near = this.#distance / 100;
    const columns = [
      [(FOCAL_LENGTH * height) / width, 0, 0, 0],
      [0, FOCAL_LENGTH, 0, 0],
      [0, 0, -1, -1],
      [0, 0, -2 * near, 0],
    ];
    return new DOMMatrix(columns.flat()).multiply(this.matrix.inverse());
  }

  /**
   * @param {number[]} motion The pixels dragged in X and Y, and scrolled.
   * @param {boolean} isPanning
   */
  #move([x, y, scroll], isPanning) {
    if (isPanning) {
      const scale = (2 * this.#distance) / FOCAL_LENGTH / this.#canvas.clientHeight;
      this.#target = this.matrix.transformPoint({
        x: -x * scale,
        y: y * scale,
        z: -this.#distance,
      });
    } else {
      this.#yaw -= x * DEGREES_PER_PIXEL;
      this.#pitch = Math.max(-89, Math.min(89, this.#pitch - y * DEGREES_PER_PIXEL));
    }
    const distance = this.#distance * Math.exp(scroll / 1000);
    this.#distance = Math.max(this.#radius / 100, Math.min(this.#radius * 100, distance));
    this.#onChange();
  }
}
