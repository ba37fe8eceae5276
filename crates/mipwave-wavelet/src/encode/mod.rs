//! Encoding of one tile, in a closed loop: each band is predicted from reconstructed codes.

mod fit;
mod residual_writer;

use fearless_simd::{dispatch, f32x8, i32x8, prelude::*};
use mipwave_coefficients::{BLOCK_HEIGHT, put_signed_varint};
use mipwave_container::put_varint;

use self::fit::fit_weights;
use self::residual_writer::ResidualWriter;
use crate::block_mode::count_blocks;
use crate::planes::{BAND_SIZE, LANE_COUNT, Planes};
use crate::predictor::{DEFAULT_WEIGHTS, Weights, reconstruct_row};
use crate::{Quantizer, SimdLevel, Tile, TileGrid, TileId};

/// The target code of a hole or of a sample outside the tile. Its residual is 0.
const UNCONSTRAINED: i32 = i32::MIN;

/// How closely the decoded codes must match the target codes.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Fidelity {
    /// Within the quantizer's tolerance, with newly fitted weights.
    Tolerance,
    /// Exactly, with the tile's weights.
    Exact,
}

/// The reusable memory for encoding tiles.
pub struct TileEncoder {
    simd: SimdLevel,
    planes: Planes,
}

impl TileEncoder {
    /// An encoder that uses the instruction set `simd`, which does not affect the result.
    pub fn new(simd: SimdLevel) -> Self {
        Self { simd, planes: Planes::new() }
    }

    /// Encodes tile `id` of `grid`, and returns its chunk and what that decodes to.
    ///
    /// `heights` are the tile's source samples, row by row, with NaN for holes. `parent` is the
    /// result for the parent tile, or `None` for the coarsest level.
    ///
    /// # Panics
    /// If `heights` is not the size of the tile, or `parent` is another tile.
    pub fn encode(
        &mut self,
        grid: TileGrid,
        quantizer: Quantizer,
        id: TileId,
        heights: &[f32],
        parent: Option<&Tile>,
    ) -> (Vec<u8>, Tile) {
        let mut tile = Tile::unallocated();
        tile.reset_to(id, grid.tile_extent(id), quantizer);
        assert_eq!(heights.len() as u64, tile.extent.area(), "heights must fill {id}");
        let stride = tile.stride();
        let rows = (0..).zip(heights.chunks_exact(tile.extent.width as usize));
        dispatch!(self.simd, _simd => {
            for ((y, heights), codes) in rows.zip(tile.codes.chunks_exact_mut(stride)) {
                let has_hole = quantizer.to_codes(heights, UNCONSTRAINED, codes);
                for (x, height) in (0..).zip(if has_hole { heights } else { &[] }) {
                    tile.holes.set(x, y, height.is_nan());
                }
            }
        });
        if parent.is_none() && heights[0].is_nan() {
            tile.codes[0] = 0;
        }
        (self.encode_codes(&mut tile, parent, Fidelity::Tolerance), tile)
    }

    /// Returns a chunk that decodes to exactly `tile`, after an edit of it or of its `parent`.
    ///
    /// `parent` must be up to date: see [`Tile::copy_from_child`].
    ///
    /// # Panics
    /// If `parent` is not the parent of `tile`.
    pub fn encode_exact(&mut self, tile: &Tile, parent: Option<&Tile>) -> Vec<u8> {
        self.encode_codes(&mut tile.clone(), parent, Fidelity::Exact)
    }

    /// Encodes the target codes in `tile`, and replaces them with their reconstruction.
    fn encode_codes(
        &mut self,
        tile: &mut Tile,
        parent: Option<&Tile>,
        fidelity: Fidelity,
    ) -> Vec<u8> {
        let mut chunk = Vec::new();
        put_length_prefixed(&mut chunk, &tile.holes.to_bytes(tile.extent));
        let Some(parent) = parent else {
            chunk.extend(tile.codes[0].to_le_bytes());
            return chunk;
        };
        mark_padding(tile);
        let planes = &mut self.planes;
        let step = tile.quantizer.step();
        let mut writer = ResidualWriter::new(self.simd);
        dispatch!(self.simd, simd => {
            planes.load_tile(simd, tile);
            planes.load_parent(parent, tile);
            let [across, down, centers] = &mut tile.weights;
            encode_band::<_, 0>(simd, planes, across, step, fidelity, &mut writer);
            planes.extrapolate_band(1);
            encode_band::<_, 1>(simd, planes, down, step, fidelity, &mut writer);
            planes.extrapolate_band(2);
            encode_band::<_, 2>(simd, planes, centers, step, fidelity, &mut writer);
            planes.store_tile(simd, tile);
        });
        let weights = tile.weights.as_flattened().iter();
        for (weight, &default) in weights.zip(DEFAULT_WEIGHTS.as_flattened()) {
            put_signed_varint(&mut chunk, weight.wrapping_sub(default));
        }
        writer.finish(&mut chunk);
        chunk
    }
}

fn put_length_prefixed(chunk: &mut Vec<u8>, bytes: &[u8]) {
    put_varint(chunk, bytes.len() as u32);
    chunk.extend_from_slice(bytes);
}

fn mark_padding(tile: &mut Tile) {
    let stride = tile.stride();
    for (y, row) in (0..).zip(tile.codes.chunks_exact_mut(stride)) {
        let width = if y < tile.extent.height { tile.extent.width } else { 0 };
        row[width as usize..].fill(UNCONSTRAINED);
    }
}

/// Replaces the target codes of `BAND` with their reconstruction, and writes their residuals.
#[inline(always)]
fn encode_band<S: Simd, const BAND: usize>(
    simd: S,
    planes: &mut Planes,
    weights: &mut Weights,
    step: i32,
    fidelity: Fidelity,
    writer: &mut ResidualWriter,
) {
    if fidelity == Fidelity::Tolerance {
        *weights = fit_weights::<S, BAND>(simd, planes, step);
    }
    // With `Exact`, the writer divides by `step` in the blocks where that leaves no remainder.
    let (row_step, block_step) = if fidelity == Fidelity::Exact { (1, step) } else { (step, 1) };
    let [block_columns, block_rows] = count_blocks(planes);
    for block_row in 0..block_rows {
        let mut rows = [[0; BAND_SIZE]; BLOCK_HEIGHT];
        for (row, residuals) in (block_row * BLOCK_HEIGHT..planes.height).zip(&mut rows) {
            reconstruct_row::<S, BAND>(
                simd,
                planes,
                weights,
                row,
                #[inline(always)]
                |column, prediction, target| {
                    let target = target.simd_eq(UNCONSTRAINED).select(prediction, target);
                    let quotient = divide_rounding(target - prediction, row_step);
                    quotient.store_slice(&mut residuals[column..][..LANE_COUNT]);
                    quotient * row_step
                },
            );
        }
        writer.write_block_row(&rows, block_columns, block_step);
    }
}

/// The integers nearest to `values / step`, for an odd `step` of at most 255.
#[inline(always)]
fn divide_rounding<S: Simd>(values: i32x8<S>, step: i32) -> i32x8<S> {
    if step == 1 {
        return values;
    }
    // The estimate is inexact beyond 24 bits, but its remainder is small enough to divide exactly.
    let estimate = estimate_quotient(values, step);
    estimate + estimate_quotient(values - estimate * step, step)
}

#[inline(always)]
fn estimate_quotient<S: Simd>(values: i32x8<S>, step: i32) -> i32x8<S> {
    (values.to_float::<f32x8<S>>() * (1.0 / step as f32)).round_ties_even().to_int()
}
