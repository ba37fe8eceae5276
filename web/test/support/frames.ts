// In the page: reads and compares frames.

/** The pixels of `canvas`. Call it in the task that rendered them. */
export function readFrame(canvas: HTMLCanvasElement): ImageData {
  const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d", {
    willReadFrequently: true,
  })!;
  context.drawImage(canvas, 0, 0);
  return context.getImageData(0, 0, canvas.width, canvas.height);
}

/** The PSNR in dB of R, G and B, over the pixels that are not transparent in `reference`. */
export function measurePsnr(reference: ImageData, frame: ImageData): number {
  let squaredError = 0;
  let sampleCount = 0;
  for (let index = 0; index < reference.data.length; index++) {
    if (index % 4 === 3 || reference.data[index | 3] === 0) continue;
    squaredError += (reference.data[index]! - frame.data[index]!) ** 2;
    sampleCount++;
  }
  return 10 * Math.log10((255 * 255 * sampleCount) / squaredError);
}
