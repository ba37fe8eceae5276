// @ts-check
// Polls the server, so that the page follows the files on disk and detects a lost connection.

import { images as fetchImages } from "./api.js";

const POLL_INTERVAL_MS = 500;
const RESPONSE_TIMEOUT_MS = 10_000;

/**
 * Requests the image list for as long as the page is open, one request at a time.
 * @param {(images: import("./api.js").ImageEntry[]) => void} onImages
 * @param {(error: Error) => void} onError
 * @returns {Promise<never>}
 */
export async function pollImages(onImages, onError) {
  const reportTimeout = () => onError(new Error("mipwave tune is not responding."));
  for (;;) {
    // The request outlives the timeout, so a slow scan or a resumed process still answers it.
    const timer = setTimeout(reportTimeout, RESPONSE_TIMEOUT_MS);
    await fetchImages().then(onImages, onError);
    clearTimeout(timer);
    await new Promise((resolve) => setTimeout(resolve, POLL_INTERVAL_MS));
  }
}
