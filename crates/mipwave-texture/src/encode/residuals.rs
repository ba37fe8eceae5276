//! A level's residuals: its Haar coefficients minus their prediction from the decoded coarser level.

use fearless_simd::{Simd, SimdBase, dispatch, i16x16};
use mipwave_coefficients::{BLOCK_HEIGHT, BLOCK_WIDTH};
use mipwave_haar::rows::{Coefficients, Predictor};
use mipwave_types::{Extent, MipLevel};

use super::color_transform::project_block;
use super::context::PassContext;
use super::pyramid::TransformBuffers;
use crate::format::{BlockGrid, BlockLine, Metadata, QuantizerSteps, SUBBAND_COUNT};
use crate::planes::Planes;

/// Computes the residuals of one level, a row of blocks at a time.
pub struct LevelResiduals<'a> {
    pub context: &'a PassContext<'a>,
    pub metadata: &'a Metadata,
    pub level: MipLevel,
    pub parent: &'a Planes,
}

/// One row of blocks of residuals in every plane, and the memory to compute it.
#[derive(Default)]
pub struct ResidualRow {
    buffers: TransformBuffers,
    lines: Vec<BlockLine>,
}

/// Scales the residuals of one component and subband to quantizer steps.
#[derive(Clone, Copy)]
pub struct SubbandQuantizer {
    pub component: usize,
    pub subband: usize,
    /// The component's row of the forward color transform, divided by the step.
    plane_weights: [f32; 4],
}

impl SubbandQuantizer {
    /// The two lines of the block at `column` of `row`, in steps.
    #[inline(always)]
    pub fn load_block(
        &self,
        row: &ResidualRow,
        grid: BlockGrid,
        column: usize,
    ) -> [[f32; BLOCK_WIDTH]; BLOCK_HEIGHT] {
        project_block(&row.lines, grid, self.plane_weights, self.subband, column)
    }
}

impl LevelResiduals<'_> {
    pub fn extent(&self) -> Extent {
        self.context.reference.extent.mip(self.level)
    }

    /// The blocks of the whole level.
    pub fn grid(&self) -> BlockGrid {
        let Extent { width, height } = self.extent();
        BlockGrid::for_coefficients(width as usize, height as usize, self.metadata.planes.count())
    }

    /// A quantizer for each component and subband, in the order of a row's blocks.
    pub fn create_quantizers(&self, steps: QuantizerSteps) -> Vec<SubbandQuantizer> {
        let transform = self.context.color_transform;
        let matrix = if self.metadata.is_lossless {
            transform.pivot_matrix()
        } else {
            transform.forward_matrix()
        };
        let create_quantizer = |index: usize| {
            let component = index / SUBBAND_COUNT;
            let subband = index % SUBBAND_COUNT;
            let step = self.metadata.subband_steps(steps[component])[subband];
            let plane_weights = matrix[component].map(|weight| weight / f32::from(step));
            SubbandQuantizer { component, subband, plane_weights }
        };
        (0..SUBBAND_COUNT * self.metadata.planes.count()).map(create_quantizer).collect()
    }

    /// Fills `row` with the residuals of `block_row` under `predictor`.
    #[inline(never)]
    pub fn compute_row(&self, predictor: Predictor, block_row: usize, row: &mut ResidualRow) {
        dispatch!(self.context.execution.simd, simd => self.compute_row_simd(simd, predictor, block_row, row));
    }

    #[inline(always)]
    fn compute_row_simd<S: Simd>(
        &self,
        simd: S,
        predictor: Predictor,
        block_row: usize,
        row: &mut ResidualRow,
    ) {
        let grid = self.grid();
        let width = self.extent().width as usize;
        let height = self.extent().height as usize;
        row.lines.clear();
        row.lines.resize(grid.row_buffer_len(), [0; BLOCK_WIDTH]);
        for pair_index in
            block_row * BLOCK_HEIGHT..height.div_ceil(2).min((block_row + 1) * BLOCK_HEIGHT)
        {
            for plane in 0..grid.component_count {
                let parent_rows = self.parent.parent_rows(pair_index, plane);
                let [horizontal, vertical, diagonal] =
                    grid.split_subbands(&mut row.lines, plane, pair_index % BLOCK_HEIGHT);
                let subbands = [&mut *horizontal, vertical, diagonal];
                self.context.pyramid.transform_row_pair(
                    self.level,
                    pair_index,
                    plane,
                    &mut row.buffers,
                    subbands,
                );

                // For an odd `width` or `height`, the last quad's mean is the parent's border
                // sample. Choose the padding sample so that the pair has exactly that mean.
                let match_border_mean = |x: usize, coefficient: &mut i16| {
                    let mean_error = row.buffers.means[x].wrapping_sub(parent_rows.0[1][x + 1]);
                    *coefficient = coefficient.wrapping_add(mean_error << 1);
                };
                if width % 2 == 1 {
                    match_border_mean(width / 2, &mut horizontal.as_flattened_mut()[width / 2]);
                }
                if 2 * pair_index + 1 == height {
                    for (x, coefficient) in
                        vertical.as_flattened_mut()[..width / 2].iter_mut().enumerate()
                    {
                        match_border_mean(x, coefficient);
                    }
                }

                predictor.predict_row(
                    simd,
                    parent_rows,
                    grid.column_count,
                    #[inline(always)]
                    |group, predicted: Coefficients<i16x16<S>>| {
                        for (line, prediction) in [&mut *horizontal, vertical, diagonal]
                            .into_iter()
                            .zip(predicted.details)
                        {
                            line[group] = *(i16x16::load_array(simd, line[group]) - prediction);
                        }
                    },
                );
                for line in [horizontal, vertical, diagonal] {
                    line.as_flattened_mut()[width.div_ceil(2)..].fill(0);
                }
            }
        }
        if self.metadata.is_lossless {
            self.context.color_transform.lift(simd, grid, &mut row.lines);
        }
    }
}
