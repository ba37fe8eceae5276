// @ts-check
// Previews of what a shader makes of the texels: the alpha test, and a lit normal map.

const LIGHT_ELEVATION_RADIANS = (35 * Math.PI) / 180;
const AMBIENT_INTENSITY = 0.08;

/**
 * Makes each texel opaque or fully transparent.
 * @param {ImageData} texels
 * @param {number} cutoff The lowest 8-bit alpha that is drawn.
 * @returns {ImageData}
 */
export function applyAlphaTest(texels, cutoff) {
  const data = texels.data.slice();
  for (let offset = 3; offset < data.length; offset += 4) {
    data[offset] = data[offset] >= cutoff ? 255 : 0;
  }
  return new ImageData(data, texels.width);
}

/**
 * Shades a normal map (+Y up) as a white Lambertian surface under one directional light.
 * @param {ImageData} normals
 * @param {number} azimuthDegrees The direction to the light, counterclockwise from +X.
 * @param {boolean} reconstructsZ Whether Z is derived from X and Y, as for a two-channel GPU format.
 * @returns {ImageData}
 */
export function shadeNormals(normals, azimuthDegrees, reconstructsZ) {
  const azimuth = (azimuthDegrees * Math.PI) / 180;
  const lightX = Math.cos(azimuth) * Math.cos(LIGHT_ELEVATION_RADIANS);
  const lightY = Math.sin(azimuth) * Math.cos(LIGHT_ELEVATION_RADIANS);
  const lightZ = Math.sin(LIGHT_ELEVATION_RADIANS);
  /** @type {(x: number, y: number, z: number) => number} */
  const computeGray = (x, y, z) => {
    const cosine = (x * lightX + y * lightY + z * lightZ) / Math.sqrt(x * x + y * y + z * z);
    return 255 * (AMBIENT_INTENSITY + (1 - AMBIENT_INTENSITY) * Math.max(0, cosine));
  };

  // This runs on every slider move, so the common case is a table lookup by R and G.
  const grayTable = new Uint8ClampedArray(256 * 256).map((_, index) => {
    const x = decodeComponent(index >> 8);
    const y = decodeComponent(index & 255);
    return computeGray(x, y, Math.sqrt(Math.max(0, 1 - x * x - y * y)));
  });

  const data = normals.data.slice();
  for (let offset = 0; offset < data.length; offset += 4) {
    const red = data[offset];
    const green = data[offset + 1];
    const gray = reconstructsZ
      ? grayTable[(red << 8) | green]
      : computeGray(decodeComponent(red), decodeComponent(green), decodeComponent(data[offset + 2]));
    data[offset] = data[offset + 1] = data[offset + 2] = gray;
    data[offset + 3] = 255;
  }
  return new ImageData(data, normals.width);
}

/**
 * Maps an 8-bit value to -1..1. The result is never 0, so no normal has zero length.
 * @param {number} value
 * @returns {number}
 */
function decodeComponent(value) {
  return value / 127.5 - 1;
}
