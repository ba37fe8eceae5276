// @ts-check
// The controls. A change fetches the picture first; scores and the plot follow once the hand rests.

import * as api from "./api.js";
import { ImageList } from "./image-list.js";
import { drawPlot, formatBytes, qualityAt } from "./plot.js";
import { pollImages } from "./polling.js";
import { ViewSelector } from "./view-selector.js";
import { Viewer } from "./viewer.js";

const REST_MS = 300;
const PLOTTED_QUALITIES = [1, 15, 30, 45, 60, 70, 80, 90, 95, 100];

/** @param {string} id */
const element = (id) => /** @type {HTMLElement} */ (document.getElementById(id));
/** @param {string} id */
const input = (id) => /** @type {HTMLInputElement} */ (element(id));
/** @param {Record<string, string>} texts By the element's id. */
const write = (texts) => Object.entries(texts).forEach(([id, text]) => (element(id).textContent = text));

const plot = /** @type {SVGSVGElement} */ (document.querySelector("#plot"));
const viewer = new Viewer(/** @type {HTMLCanvasElement} */ (element("view")), input("wipe"));
const imageList = new ImageList(/** @type {HTMLSelectElement} */ (element("image")), element("unsaved"));
const viewSelector = new ViewSelector(/** @type {HTMLSelectElement} */ (element("channels")));

/** @type {api.Choice} What the controls ask for. Each change makes a new one. */
let wanted = { image: 0, mip: 0, changes: {} };
/** @type {?{choice: api.Choice, about: api.Preview, sourceKey: string, source: ImageData, result: ImageData}} */
let shown = null;
/** @type {Map<number, api.Options>} The changes that are not saved, by image. */
const unsaved = new Map();
/** @type {{key: string, points: import("./plot.js").Point[]}} */
let curve = { key: "", points: [] };
/** @type {?Error} Why the last poll failed. */
let pollError = null;
let isStarted = false;

/**
 * A function that runs `work` for the wanted choice: one at a time, and skipping those overtaken.
 * @param {(choice: api.Choice) => Promise<void>} work
 * @param {(error: Error) => void} onError Called only if the choice that failed is still wanted.
 */
function following(work, onError) {
  let isBusy = false;
  return async () => {
    if (isBusy) return;
    isBusy = true;
    for (let choice; choice !== wanted; ) {
      const startedChoice = (choice = wanted);
      await work(choice).catch((error) => startedChoice === wanted && onError(error));
    }
    isBusy = false;
  };
}

const refreshPicture = following(async (choice) => {
  const { about, texels: result } = await api.preview(choice);
  const sourceKey = JSON.stringify([choice.image, about.revision, about.mip, about.options.lossless]);
  const source = shown?.sourceKey === sourceKey ? shown.source : (await api.source(choice)).texels;
  if (choice.image !== wanted.image || pollError) return;
  shown = { choice, about, sourceKey, source, result };
  if (element("status").classList.contains("error")) say("");
  viewSelector.update(about);
  updateControls();
  showPicture();
  showFigures(about);
  if (choice === wanted) showSettings(about);
  refreshDetails();
}, showFailure);

const refreshDetails = following(async (choice) => {
  await new Promise((resume) => setTimeout(resume, REST_MS));
  if (choice !== wanted || shown?.choice !== choice) return;
  const { mip, options, revision } = shown.about;
  const scores = await api.scores({ ...choice, mip });
  if (choice !== wanted || !shown) return;
  showScores(scores);

  const key = JSON.stringify([revision, { ...options, quality: 0, psnr: 0, bpp: 0, lossless: 0, "max-error": 0 }]);
  if (key !== curve.key) curve = { key, points: [] };
  for (const quality of PLOTTED_QUALITIES.slice(curve.points.length)) {
    const { bytes } = await api.measure({ ...choice, changes: { ...choice.changes, quality } });
    curve.points.push({ quality, bytes });
    if (choice !== wanted || !shown) return;
    showPlot();
  }
  plot.classList.remove("stale");
}, (error) => complain(error));

/** @param {Partial<api.Choice>} change */
function choose(change) {
  wanted = { ...wanted, ...change };
  const isChanged = Object.keys(wanted.changes).length > 0;
  if (isChanged) unsaved.set(wanted.image, wanted.changes);
  else unsaved.delete(wanted.image);
  say("");
  if (pollError) showFailure(pollError);
  else reloadPicture();
}

function reloadPicture() {
  wanted = { ...wanted };
  if (shown?.choice.image !== wanted.image) clearPicture(`Loading ${imageList.getName(wanted.image)}…`);
  for (const id of ["figures", "scores", "plot"]) element(id).classList.add("stale");
  updateControls();
  refreshPicture();
}

/** @param {api.ImageEntry[]} entries */
function handleImageList(entries) {
  const previousRevision = imageList.getRevision(wanted.image);
  const hadFailed = pollError !== null;
  pollError = null;
  imageList.setEntries(entries);
  if (!isStarted) {
    isStarted = entries.length > 0;
    if (isStarted) choose({ image: entries[0].id });
    else clearPicture("There are no images to tune.");
  } else if (hadFailed || imageList.getRevision(wanted.image) !== previousRevision) {
    reloadPicture();
  } else {
    imageList.render(wanted.image, unsaved);
  }
}

/** @param {Error} error */
function handlePollError(error) {
  if (error.message !== pollError?.message) showFailure(error);
  pollError = error;
}

function updateControls() {
  const isChanged = unsaved.has(wanted.image);
  input("settings").disabled = !shown;
  input("save").disabled = !shown || !isChanged;
  input("revert").disabled = !isChanged;
  element("placeholder").hidden = shown !== null;
  if (isStarted) imageList.render(wanted.image, unsaved);
}

/** @param {string} cause Shown in place of the picture. */
function clearPicture(cause) {
  shown = null;
  viewer.clear();
  write({ placeholder: cause });
  for (const readout of document.querySelectorAll("#usage, output, dd, #plot, #mip")) readout.replaceChildren();
  element("size").title = "";
  updateControls();
}

/** @param {Error} error */
function showFailure(error) {
  clearPicture(error.message);
  complain(error);
}

/** @param {api.Options} options */
const adjust = (options) => choose({ changes: { ...wanted.changes, ...options } });

function showPicture() {
  if (!shown) return;
  const { source, result, about: { summary } } = shown;
  const shading = viewSelector.getShading(shown.about);
  const lightAzimuth = input("light").valueAsNumber;
  element("light-control").hidden = element("light-help").hidden = shading.channels !== "lit";
  const [difference, tiled] = [input("difference").checked, input("tiled").checked];
  viewer.show({ source, result, size: summary, ...shading, lightAzimuth, difference, tiled });
}

/** @param {api.Preview} about */
function showFigures(about) {
  const { width, height, kind, alpha, bytes, ratio, bpp } = about.summary;
  write({
    usage: `${width}×${height}, kind ${kind}${alpha ? `, alpha ${alpha}` : ""}`,
    size: formatBytes(bytes),
    ratio: `${ratio.toFixed(1)}:1`,
    bpp: bpp.toFixed(2),
  });
  element("size").title = `${bytes} bytes`;
  element("figures").classList.toggle("stale", shown?.choice !== wanted);
  showPlot();
}

/** @param {api.Preview} about */
function showSettings(about) {
  const { options, summary, first_mip, mip_count } = about;
  const { drop, palette } = options;
  const details = summary.dropped_details + summary.kept_details;
  const share = typeof drop === "string" ? parseFloat(drop) : Math.round((100 * summary.dropped_details) / (details || 1));
  const hasPalette = typeof palette === "number";
  input("quality").valueAsNumber = options.quality ?? about.default_quality;
  input("threshold").valueAsNumber = share;
  input("palette").value = hasPalette ? `${palette}` : input("palette").max;
  write({
    "quality-text": target(about) ?? input("quality").value,
    "threshold-text": summary.dropped_details > 0 ? `${share}% of details dropped` : "off",
    "palette-text": hasPalette ? `${palette} values` : "no limit",
  });

  const mips = Array.from({ length: mip_count }, (_, mip) => {
    const [width, height] = [summary.width, summary.height].map((side) => Math.max(1, side >> mip));
    return new Option(`${mip}: ${width}×${height}`, `${mip}`, false, mip === about.mip);
  });
  element("mip").replaceChildren(...mips.slice(first_mip));
}

/**
 * The target that stands in place of a quality, if there is one.
 * @param {api.Preview} preview
 */
function target({ options: { lossless, psnr, bpp }, summary: { max_error } }) {
  if (max_error) return `max error ${max_error}`;
  return lossless ? "lossless" : psnr ? `${psnr} dB` : bpp ? `${bpp} bits a texel` : null;
}

/** @param {api.Scores} scores */
function showScores({ psnr, max_error, worst_region, detail_kept, ssimulacra2, mean_angle }) {
  write({
    psnr: psnr === null ? "exact" : `${psnr.toFixed(2)} dB`,
    "max-error": `${max_error}`,
    "worst-region": `${worst_region.rms_error.toFixed(2)} at ${worst_region.x}, ${worst_region.y}`,
    "detail-kept": detail_kept === null ? "–" : `${Math.round(100 * detail_kept)}%`,
    judge: mean_angle === null ? "SSIMULACRA2" : "Mean angle",
    verdict: mean_angle === null ? (ssimulacra2?.toFixed(1) ?? "–") : `${mean_angle.toFixed(2)}°`,
  });
  element("scores").classList.remove("stale");
}

function showPlot() {
  if (!shown) return;
  const { options, default_quality, summary: { bytes } } = shown.about;
  drawPlot(plot, curve.points, target(shown.about) ? null : { quality: options.quality ?? default_quality, bytes });
}

/** @param {string} text */
function say(text, isError = false) {
  write({ status: text });
  element("status").classList.toggle("error", isError);
}

/** @param {Error} error */
const complain = (error) => say(error.message, true);

async function save() {
  const choice = wanted;
  const path = await api.save(choice);
  if (unsaved.get(choice.image) === choice.changes) unsaved.delete(choice.image);
  if (choice.changes === wanted.changes) choose({ changes: {} });
  updateControls();
  say(`Saved to ${path}`);
}

input("quality").oninput = () => adjust({ quality: input("quality").valueAsNumber });
input("threshold").oninput = () => adjust({ drop: `${input("threshold").value}%` });
input("palette").oninput = () => {
  const { value, max } = input("palette");
  adjust({ palette: value === max ? "off" : Number(value) });
};
plot.addEventListener("click", (event) => shown && adjust({ quality: qualityAt(plot, event) }));
input("image").onchange = () => {
  const image = Number(input("image").value);
  curve = { key: "", points: [] };
  choose({ image, mip: 0, changes: unsaved.get(image) ?? {} });
};
input("mip").onchange = () => choose({ mip: Number(input("mip").value) });
for (const id of ["channels", "difference", "tiled"]) input(id).onchange = showPicture;
input("light").oninput = showPicture;
element("fit").onclick = () => viewer.fit();
element("actual").onclick = () => viewer.actualSize();
element("save").onclick = () => save().catch(complain);
element("revert").onclick = () => choose({ changes: {} });
addEventListener("beforeunload", (event) => unsaved.size > 0 && event.preventDefault());

pollImages(handleImageList, handlePollError);
