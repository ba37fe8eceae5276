// Estimates how fast a geometry's texture coordinates change along its surface.

import { type BufferGeometry, Triangle } from "three";

/** Bounds the time for a geometry of any size. */
const MAX_SAMPLED_TRIANGLES = 128;
/** Its multiples spread evenly, and do not fall in step with the rows of a regular mesh. */
const GOLDEN_RATIO = (Math.sqrt(5) - 1) / 2;

const densitiesByGeometry = new WeakMap<BufferGeometry, number[]>();
const triangle = new Triangle();

/**
 * The change in the UV set `channel` per unit of length: the square root of the area in UV space
 * over the area in the geometry's space. It is 0 without such coordinates.
 */
export function getUvDensity(geometry: BufferGeometry, channel: number): number {
  let densities = densitiesByGeometry.get(geometry);
  if (!densities) densitiesByGeometry.set(geometry, (densities = []));
  return (densities[channel] ??= measureUvDensity(geometry, channel));
}

function measureUvDensity(geometry: BufferGeometry, channel: number): number {
  const { index, attributes } = geometry;
  const positions = attributes["position"];
  const uvs = attributes[channel === 0 ? "uv" : `uv${channel}`];
  if (!positions || !uvs) return 0;
  const triangleCount = Math.floor((index ?? positions).count / 3);
  const sampleCount = Math.min(triangleCount, MAX_SAMPLED_TRIANGLES);
  const getVertex = (corner: number): number => index?.getX(corner) ?? corner;
  let area = 0;
  let uvArea = 0;
  for (let sample = 0; sample < sampleCount; sample++) {
    const isExhaustive = sampleCount === triangleCount;
    const face = isExhaustive ? sample : Math.floor(((sample * GOLDEN_RATIO) % 1) * triangleCount);
    const a = getVertex(3 * face);
    const b = getVertex(3 * face + 1);
    const c = getVertex(3 * face + 2);
    area += triangle.setFromAttributeAndIndices(positions, a, b, c).getArea();
    const u = uvs.getX(a);
    const v = uvs.getY(a);
    const cross = (uvs.getX(b) - u) * (uvs.getY(c) - v) - (uvs.getX(c) - u) * (uvs.getY(b) - v);
    uvArea += Math.abs(cross) / 2;
  }
  return area > 0 ? Math.sqrt(uvArea / area) : 0;
}
