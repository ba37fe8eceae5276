
// The layout of the vertex cache. A vertex is four words: the bits of its height and of the next
// coarser level's height there, and then the packed x and z of both normals.

const TERRAIN_PATCH_CELLS = 32u;
const TERRAIN_PATCH_SIDE = 33u;
const TERRAIN_PATCH_VERTICES = 1089u;
// In place of the normals of a hole. pack2x16snorm never gives -32768.
const TERRAIN_HOLE = 0x80008000u;
