// @ts-check
// The selector of the view mode, which offers the modes that apply to the selected texture.

/** @typedef {import("./api.js").Preview} Preview */
/** @typedef {import("./viewer.js").Scene} Scene */
/** @typedef {"lit" | "cutout" | "color" | "alpha"} ViewMode */

/** @type {Record<ViewMode, string>} */
const LABELS = { lit: "lit", cutout: "alpha-tested", color: "color", alpha: "alpha" };
/** The 8-bit equivalent of glTF's default `alphaCutoff`, 0.5. */
const DEFAULT_ALPHA_CUTOFF = 128;

export class ViewSelector {
  #select;

  /** @param {HTMLSelectElement} select */
  constructor(select) {
    this.#select = select;
  }

  /**
   * Selects the texture's default mode, unless the same modes are already offered.
   * @param {Preview} preview
   */
  update(preview) {
    const modes = listViewModes(preview);
    const offeredModes = Array.from(this.#select.options, (option) => option.value);
    if (modes.join() === offeredModes.join()) return;
    this.#select.replaceChildren(...modes.map((mode) => new Option(LABELS[mode], mode)));
    this.#select.disabled = modes.length === 1;
  }

  /**
   * @param {Preview} preview
   * @returns {Pick<Scene, "channels" | "alphaCutoff" | "reconstructsZ">}
   */
  getShading(preview) {
    const mode = /** @type {ViewMode} */ (this.#select.value);
    const colorChannels = preview.summary.alpha === "transparency" ? "transparent" : "opaque";
    return {
      channels: mode === "color" ? colorChannels : mode,
      alphaCutoff: preview.alpha_cutoff ?? DEFAULT_ALPHA_CUTOFF,
      reconstructsZ: preview.reconstructs_z,
    };
  }
}

/**
 * @param {Preview} preview
 * @returns {ViewMode[]} The default is first.
 */
function listViewModes({ summary, alpha_cutoff }) {
  /** @type {ViewMode[]} */
  const modes = ["color"];
  if (summary.alpha !== null) {
    if (alpha_cutoff !== null) modes.unshift("cutout");
    else if (summary.alpha === "transparency") modes.push("cutout");
    modes.push("alpha");
  }
  if (summary.kind === "normal") modes.unshift("lit");
  return modes;
}
