// A glTF model of the repository's fixtures. The tests of `mipwave view` use it too.

import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";

const FIXTURES = join(import.meta.dirname, "../../../fixtures");

/** A 2x2 square with color, normal and roughness maps. Their transform makes three clone them. */
export function writeWall(directory: string): void {
  mkdirSync(directory);
  const names = ["bricks_albedo.png", "bricks_normal.png", "bricks_roughness.png"];
  for (const name of names) copyFileSync(join(FIXTURES, name), join(directory, name));
  const positions = [-1, -1, 0, 1, -1, 0, -1, 1, 0, 1, 1, 0];
  const normals = [0, 0, 1, 0, 0, 1, 0, 0, 1, 0, 0, 1];
  const uvs = [0, 1, 1, 1, 0, 0, 1, 0];
  const vertices = Buffer.from(new Float32Array([...positions, ...normals, ...uvs]).buffer);
  writeFileSync(join(directory, "wall.bin"), vertices);
  const accessor = { bufferView: 0, componentType: 5126, count: 4, type: "VEC3" };
  const extensions = { KHR_texture_transform: { offset: [0.25, 0] } };
  const attributes = { POSITION: 0, NORMAL: 1, TEXCOORD_0: 2 };
  const model = {
    asset: { version: "2.0" },
    extensionsUsed: ["KHR_texture_transform"],
    scenes: [{ nodes: [0] }],
    nodes: [{ mesh: 0 }],
    meshes: [{ primitives: [{ mode: 5, material: 0, attributes }] }],
    materials: [
      {
        pbrMetallicRoughness: {
          baseColorTexture: { index: 0, extensions },
          metallicRoughnessTexture: { index: 2, extensions },
          metallicFactor: 0,
        },
        normalTexture: { index: 1, extensions },
      },
    ],
    textures: names.map((_, source) => ({ source })),
    images: names.map((uri) => ({ uri })),
    accessors: [
      { ...accessor, min: [-1, -1, 0], max: [1, 1, 0] },
      { ...accessor, byteOffset: 48 },
      { ...accessor, bufferView: 1, type: "VEC2" },
    ],
    bufferViews: [
      { buffer: 0, byteLength: 96, byteStride: 12 },
      { buffer: 0, byteOffset: 96, byteLength: 32 },
    ],
    buffers: [{ uri: "wall.bin", byteLength: vertices.length }],
  };
  writeFileSync(join(directory, "wall.gltf"), JSON.stringify(model));
}
