//! A stratified sample of 4x4 tiles of mip 0.

use mipwave_types::MipLevel;

use crate::encode::reference::ReferenceChain;
use crate::texel::{ALPHA, Rgba};

pub const TILE_SIZE: usize = 4;

/// One plane of a tile, row by row.
pub type TilePlane = [i16; TILE_SIZE * TILE_SIZE];

pub struct Tile {
    /// Of the top left texel. Both are even, so the tile consists of whole quads.
    pub x: usize,
    pub y: usize,
    /// For each plane, twice its orthonormal Haar coefficients as `[subband][quad]`. The subbands are
    /// the horizontal, vertical and diagonal one, and then the sums.
    pub coefficients: [[[i16; 4]; 4]; 3],
    planes: [TilePlane; 3],
    plane_count: usize,
}

impl Tile {
    /// The planes before alpha.
    pub fn color_planes(&self) -> &[TilePlane] {
        &self.planes[..self.plane_count]
    }

    pub fn is_constant(&self) -> bool {
        self.color_planes().iter().all(|plane| *plane == [plane[0]; _])
    }

    pub fn find_max_value(&self) -> u8 {
        self.planes.as_flattened().iter().fold(0, |max, &value| value.max(max)) as u8
    }
}

/// The tiles that are not invisible. A hash places each within its stratum, so that no periodic
/// pattern is missed.
pub fn sample_tiles<'a>(reference: &'a ReferenceChain) -> impl Iterator<Item = Tile> + 'a {
    let width = reference.extent.width as usize;
    let height = reference.extent.height as usize;
    // One tile is taken from each stratum.
    let [stratum_width, stratum_height] = match reference.extent.area() {
        ..=0x4000 => [4, 4],
        0x4001..=0x1_0000 => [8, 8],
        0x1_0001..=0x4_0000 => [16, 8],
        _ => [16, 16],
    };
    let list_starts = |len: usize, stride| (0..(len + 1).saturating_sub(TILE_SIZE)).step_by(stride);
    let strata = list_starts(height, stratum_height)
        .flat_map(move |top| list_starts(width, stratum_width).map(move |left| (left, top)));
    strata.zip(0u32..).filter_map(move |((left, top), index)| {
        let hash = (index.wrapping_mul(0x9e37_79b9) >> 26) as usize;
        let x = (left + ((2 * (hash / 8)) & (stratum_width - 1))).min(width - TILE_SIZE) & !1;
        let y = (top + ((2 * hash) & (stratum_height - 1))).min(height - TILE_SIZE) & !1;
        let mut texels = [[Rgba::default(); TILE_SIZE]; TILE_SIZE];
        for (y, row) in (y..).zip(&mut texels) {
            row.copy_from_slice(&reference.row(MipLevel::FULL, y)[x..][..TILE_SIZE]);
        }
        let texels = texels.as_flattened();
        let is_invisible =
            reference.constrains_alpha && texels.iter().all(|texel| texel[ALPHA] == 0);
        let mut planes = [TilePlane::default(); 3];
        for (plane, values) in planes.iter_mut().enumerate() {
            for (value, &texel) in values.iter_mut().zip(texels) {
                *value = (u32::from_le_bytes(texel) >> (8 * plane) & 255) as i16;
            }
        }
        let coefficients = [0, 1, 2].map(|plane| transform_quads(&planes[plane]));
        let plane_count = reference.color_plane_count();
        (!is_invisible).then_some(Tile { x, y, coefficients, planes, plane_count })
    })
}

#[inline(always)]
fn transform_quads(values: &TilePlane) -> [[i16; 4]; 4] {
    let mut subbands = [[0; 4]; 4];
    for (quad, corner) in [0, 2, 2 * TILE_SIZE, 2 * TILE_SIZE + 2].into_iter().enumerate() {
        let [a, b] = [values[corner], values[corner + 1]];
        let [c, d] = [values[corner + TILE_SIZE], values[corner + TILE_SIZE + 1]];
        subbands[0][quad] = a - b + c - d;
        subbands[1][quad] = a + b - c - d;
        subbands[2][quad] = a - b - c + d;
        subbands[3][quad] = a + b + c + d;
    }
    subbands
}
