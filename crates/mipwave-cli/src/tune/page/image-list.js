// @ts-check
// The image selector, which marks unsaved changes and keeps a selected image that has been deleted.

/** @typedef {import("./api.js").ImageEntry} ImageEntry */

const UNSAVED_MARKER = "●";

export class ImageList {
  #select;
  #unsavedSummary;
  /** @type {Map<number, ImageEntry>} The images that exist now, by ID, in display order. */
  #entries = new Map();
  /** @type {Map<number, string>} The name of every image that has been listed, by ID. */
  #names = new Map();

  /**
   * @param {HTMLSelectElement} select
   * @param {HTMLElement} unsavedSummary Shows how many images have unsaved changes.
   */
  constructor(select, unsavedSummary) {
    this.#select = select;
    this.#unsavedSummary = unsavedSummary;
  }

  /** @param {ImageEntry[]} entries */
  setEntries(entries) {
    this.#entries = new Map(entries.map((entry) => [entry.id, entry]));
    for (const { id, name } of entries) this.#names.set(id, name);
  }

  /**
   * @param {number} id
   * @returns {string}
   */
  getName(id) {
    return this.#names.get(id) ?? "";
  }

  /**
   * @param {number} id
   * @returns {?number} `null` if the image is not listed.
   */
  getRevision(id) {
    return this.#entries.get(id)?.revision ?? null;
  }

  /**
   * @param {number} selectedId
   * @param {ReadonlyMap<number, unknown>} unsavedChanges By image ID.
   */
  render(selectedId, unsavedChanges) {
    // A deleted image keeps its unsaved changes, as editors often save by deleting and renaming.
    const ids = [...new Set([...this.#entries.keys(), selectedId, ...unsavedChanges.keys()])];
    const options = this.#select.options;
    // Options are updated in place, so that a poll does not disturb an open drop-down list.
    options.length = ids.length;
    for (const [index, id] of ids.entries()) {
      const label = this.#formatLabel(id, unsavedChanges.has(id));
      if (options[index].value !== `${id}`) options[index].value = `${id}`;
      if (options[index].textContent !== label) options[index].textContent = label;
    }
    if (this.#select.value !== `${selectedId}`) this.#select.value = `${selectedId}`;

    const count = unsavedChanges.size;
    const summary = `${UNSAVED_MARKER} ${count} ${count === 1 ? "image has" : "images have"} unsaved changes`;
    this.#unsavedSummary.textContent = count > 0 ? summary : "";
  }

  /**
   * @param {number} id
   * @param {boolean} isUnsaved
   * @returns {string}
   */
  #formatLabel(id, isUnsaved) {
    const prefix = isUnsaved ? `${UNSAVED_MARKER} ` : "";
    const suffix = this.#entries.has(id) ? "" : " (missing)";
    return `${prefix}${this.getName(id)}${suffix}`;
  }
}
