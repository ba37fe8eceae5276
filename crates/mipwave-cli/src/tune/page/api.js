// @ts-check
// The calls to the server, and the shapes of what they carry.

/**
 * @typedef {object} Options The keys of mipwave.toml that decide the loss.
 * @property {?number} [quality]
 * @property {?number} [psnr]
 * @property {?number} [bpp]
 * @property {?boolean} [lossless]
 * @property {?(number | string)} [palette]
 * @property {?(number | string)} [drop]
 */
/** @typedef {{image: number, mip: number, changes: Options}} Choice */
/**
 * @typedef {object} Summary
 * @property {number} width
 * @property {number} height
 * @property {string} kind
 * @property {?string} alpha
 * @property {number} bytes
 * @property {number} bpp
 * @property {number} ratio
 * @property {number} kept_details
 * @property {number} dropped_details
 * @property {?number} max_error
 */
/** @typedef {{mip: number, width: number, height: number, first_mip: number, mip_count: number}} Shown */
/** @typedef {{alpha_cutoff: ?number, reconstructs_z: boolean}} Shading */
/** @typedef {Shown & Shading & {revision: unknown, options: Options, default_quality: number, summary: Summary}} Preview */
/** @typedef {{id: number, name: string, revision: number}} ImageEntry */
/**
 * @typedef {object} Scores
 * @property {?number} psnr
 * @property {number} max_error
 * @property {{x: number, y: number, rms_error: number}} worst_region
 * @property {?number} detail_kept
 * @property {?number} ssimulacra2
 * @property {?number} mean_angle
 */

/**
 * @param {string} path
 * @param {Choice} [choice]
 * @returns {Promise<Response>}
 */
async function ask(path, choice) {
  const headers = { "content-type": "application/json" };
  const request = choice && { method: "POST", headers, body: JSON.stringify(choice) };
  const response = await fetch(path, request).catch(() => {
    throw new Error("mipwave tune has stopped. Start it again and open the address that it prints.");
  });
  // Each run has its own secret, so a new run on the same port has no route for this page.
  if (response.status === 404) throw new Error("mipwave tune was restarted. Open the new address that it printed.");
  if (!response.ok) throw new Error(await response.text());
  return response;
}

/**
 * @param {string} path
 * @param {Choice} choice
 */
async function picture(path, choice) {
  const response = await ask(path, choice);
  const about = JSON.parse(response.headers.get("mipwave-about") ?? "");
  const texels = new ImageData(new Uint8ClampedArray(await response.arrayBuffer()), about.width);
  return { about, texels };
}

/** @type {() => Promise<ImageEntry[]>} */
export const images = async () => (await ask("images")).json();

/** @type {(choice: Choice) => Promise<{about: Shown, texels: ImageData}>} */
export const source = (choice) => picture("source", choice);

/** @type {(choice: Choice) => Promise<{about: Preview, texels: ImageData}>} */
export const preview = (choice) => picture("preview", choice);

/** @type {(choice: Choice) => Promise<Scores>} */
export const scores = async (choice) => (await ask("scores", choice)).json();

/** @type {(choice: Choice) => Promise<Summary>} */
export const measure = async (choice) => (await ask("measure", choice)).json();

/** @type {(choice: Choice) => Promise<string>} */
export const save = async (choice) => (await ask("save", choice)).json();
