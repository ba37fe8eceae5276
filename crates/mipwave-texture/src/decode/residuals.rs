//! Turns a section's blocks into residuals for each plane.
//!
//! Most blocks are zero and are skipped. That is why the inverse color transform is applied to
//! residuals, and not to reconstructed texels.

use branches::mark_unlikely;
use bytemuck::cast_slice_mut;
use fearless_simd::{i16x32, prelude::*, u8x64};
use mipwave_coefficients::{
    BLOCK_HEIGHT, BLOCK_LEN, BLOCK_WIDTH, Error as SectionError, ScanOrder, SectionReader,
};
use mipwave_haar::rows::SampleVector;

use super::block_modes::ModeDecoder;
use super::dequantize::{BroadcastFactor, Dequantizer};
use super::scratch::SectionBuffers;
use crate::error::StripError;
use crate::format::{
    BlockGrid, BlockMode, ColorWeights, CorrectionParams, LevelParams, Metadata, QuantizerSteps,
    ReconstructionOffsets, get_scan_order,
};

/// One plane's negated residuals in one vector's width of a row of blocks, as `[line][subband]`.
pub type Tile<S, V, const SUBBANDS: usize> = [[<V as SimdBase<S>>::Array; SUBBANDS]; BLOCK_HEIGHT];

/// What the blocks of one component and subband have in common.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct SubbandParams {
    /// The position of its first block in a row of blocks.
    first_position: u32,
    /// The sample offset of the subband within a tile.
    tile_offset: u16,
    subband: u8,
    scan_order: ScanOrder,
    /// The ordinary and the fine step.
    steps: [i16; 2],
    dequantizer: Dequantizer,
    /// The component's weight in each plane, negated, in Q15.
    plane_weights: [BroadcastFactor; 4],
}

/// The parameters that a section's indices are dequantized with.
#[derive(Clone, Copy)]
pub struct Quantization<'a> {
    metadata: &'a Metadata,
    color_weights: ColorWeights,
    steps: QuantizerSteps,
    fine_steps: QuantizerSteps,
    offsets: ReconstructionOffsets,
}

impl<'a> Quantization<'a> {
    pub fn for_coefficients(metadata: &'a Metadata, params: &LevelParams) -> Self {
        let LevelParams { steps, offsets, .. } = *params;
        let fine_steps = params.fine_steps.unwrap_or(steps);
        Self { metadata, color_weights: metadata.color_weights, steps, fine_steps, offsets }
    }

    pub fn for_corrections(metadata: &'a Metadata, params: &CorrectionParams) -> Self {
        const IDENTITY: ColorWeights =
            [[-128, 0, 0, 0], [0, -128, 0, 0], [0, 0, -128, 0], [0, 0, 0, -128]];
        let color_weights = if params.is_per_plane { IDENTITY } else { metadata.color_weights };
        let steps = params.steps;
        Self { metadata, color_weights, steps, fine_steps: steps, offsets: [0; _] }
    }
}

/// Decodes a section one row of blocks at a time.
pub struct ResidualReader<'a, S: Simd, V: SampleVector<S>, const SUBBANDS: usize> {
    grid: BlockGrid,
    tiles: &'a mut [Tile<S, V, SUBBANDS>],
    section: SectionReader<'a>,
    modes: ModeDecoder<'a>,
    /// By component and then subband, padded to a power of two to avoid a bounds check.
    subbands: [SubbandParams; 16],
    offsets: ReconstructionOffsets,
    /// `2^32 / column_count + 1`. Multiplying by it divides any position in a row exactly.
    column_count_reciprocal: u64,
}

impl<'a, S: Simd, V: SampleVector<S>, const SUBBANDS: usize> ResidualReader<'a, S, V, SUBBANDS> {
    /// Huffman-decodes `section`.
    #[inline(always)]
    pub fn new(
        simd: S,
        section: &'a [u8],
        grid: BlockGrid,
        Quantization { metadata, color_weights, steps, fine_steps, offsets }: Quantization,
        buffers: &'a mut SectionBuffers,
    ) -> Result<Self, StripError> {
        let section = SectionReader::new(simd, section, grid.block_count(), &mut buffers.symbols)?;
        let samples = buffers.residuals.reuse(grid.row_buffer_len() * BLOCK_WIDTH)?;
        samples.fill(0);
        let tiles = cast_slice_mut(samples).as_chunks_mut().0.as_chunks_mut().0;

        let mut subbands = [SubbandParams::default(); 16];
        for (index, params) in subbands[..grid.component_count * SUBBANDS].iter_mut().enumerate() {
            let component = index / SUBBANDS;
            let subband = index % SUBBANDS;
            let weights = color_weights[component];
            let steps =
                [steps, fine_steps].map(|steps| metadata.subband_steps(steps[component])[subband]);
            *params = SubbandParams {
                first_position: (index * grid.column_count) as u32,
                tile_offset: (subband * V::LEN) as u16,
                subband: subband as u8,
                scan_order: get_scan_order(subband),
                steps,
                dequantizer: Dequantizer::new(steps[0]),
                plane_weights: weights.map(|weight| BroadcastFactor::new(i16::from(weight) << 8)),
            };
        }
        let column_count_reciprocal = (1 << 32) / grid.column_count as u64 + 1;
        let modes = ModeDecoder::default();
        Ok(Self { grid, tiles, section, modes, subbands, offsets, column_count_reciprocal })
    }

    /// Sets the modes of a coefficient section, before its first row is read.
    #[inline(always)]
    pub fn set_modes(&mut self, modes: ModeDecoder<'a>) {
        self.modes = modes;
    }

    /// The current row of blocks, ordered by column and then plane. The caller must zero each
    /// residual that it reads, as the next row is accumulated into the same tiles.
    #[inline(always)]
    pub fn tiles_mut(&mut self) -> &mut [Tile<S, V, SUBBANDS>] {
        self.tiles
    }

    /// Checks that the rows read have consumed the whole section.
    pub fn finish(&self) -> Result<(), SectionError> {
        self.section.finish()
    }

    /// Adds the next row of blocks to the tiles.
    #[inline(always)]
    pub fn read_row(&mut self, simd: S) -> Result<(), SectionError> {
        simd.vectorize(
            #[inline(always)]
            || match self.grid.component_count {
                1 => self.accumulate_row::<1>(simd),
                2 => self.accumulate_row::<2>(simd),
                3 => self.accumulate_row::<3>(simd),
                _ => self.accumulate_row::<4>(simd),
            },
        )
    }

    #[inline(always)]
    fn accumulate_row<const PLANES: usize>(&mut self, simd: S) -> Result<(), SectionError> {
        let offsets = u8x64::block_splat(self.offsets.map(i8::cast_unsigned).simd_into(simd));
        let samples = cast_slice_mut(self.tiles.as_flattened_mut().as_flattened_mut());
        let subbands = &self.subbands;
        let reciprocal = self.column_count_reciprocal;
        // A local copy stays in registers.
        let mut modes = std::mem::take(&mut self.modes);
        let has_modes = SUBBANDS > 1 && modes.has_modes();
        let result = self.section.read_blocks(
            self.grid.blocks_per_row(),
            #[inline(always)]
            |position, block| {
                let params = &subbands[((u64::from(position) * reciprocal) >> 32) as usize % 16];
                let index = position as usize;
                let mode_value = if has_modes { modes.read_value(block.is_empty()) } else { 0 };
                let indices = block.unpack(simd, params.scan_order)?;
                let values = if mode_value == BlockMode::PLAIN.to_value() {
                    let scaled = params.dequantizer.scale(indices);
                    if has_modes {
                        modes.record_block(index, scaled);
                    }
                    params.dequantizer.add_offsets(scaled, indices, offsets)
                } else {
                    mark_unlikely();
                    let mode = BlockMode::from_value(mode_value);
                    let step = params.steps[usize::from(mode.is_fine())];
                    modes.reconstruct_block(index, params.subband.into(), mode, step, indices)
                };
                // `mul_q15` is portable only above `i16::MIN`.
                let values = values.max(-i16::MAX);
                let column = (position - params.first_position) as usize;
                Self::accumulate_block::<PLANES>(values, params, column, samples);
                Ok(())
            },
        );
        self.modes = modes;
        result
    }

    /// Adds `values` times each plane's weight to `tiles`. The block is moved in chunks that are
    /// contiguous both in its lines and in the tiles.
    #[inline(always)]
    fn accumulate_block<const PLANES: usize>(
        values: i16x32<S>,
        params: &SubbandParams,
        column: usize,
        tiles: &mut [i16],
    ) {
        let simd = values.simd;
        let chunk_len = V::LEN.min(BLOCK_WIDTH);
        let tile_len = BLOCK_HEIGHT * SUBBANDS * V::LEN;
        let get_column_offset = |x: usize| x / V::LEN * PLANES * tile_len + x % V::LEN;
        let get_offset = |plane: usize, index: usize| {
            plane * tile_len
                + index / BLOCK_WIDTH * SUBBANDS * V::LEN
                + get_column_offset(index % BLOCK_WIDTH)
        };

        let start = get_column_offset(column * BLOCK_WIDTH) + usize::from(params.tile_offset);
        let span =
            &mut tiles[start..start + get_offset(PLANES - 1, BLOCK_LEN - chunk_len) + chunk_len];
        for (plane, weight) in params.plane_weights[..PLANES].iter().enumerate() {
            let mut sums = [0; BLOCK_LEN];
            for index in (0..BLOCK_LEN / chunk_len).map(|chunk| chunk * chunk_len) {
                sums[index..][..chunk_len]
                    .copy_from_slice(&span[get_offset(plane, index)..][..chunk_len]);
            }
            sums = *(values.mul_q15(weight.splat(simd)) + i16x32::load_array(simd, sums));
            for index in (0..BLOCK_LEN / chunk_len).map(|chunk| chunk * chunk_len) {
                span[get_offset(plane, index)..][..chunk_len]
                    .copy_from_slice(&sums[index..][..chunk_len]);
            }
        }
    }
}
